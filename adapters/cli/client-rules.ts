// What the protocol allows, but a popular client or the model API behind it refuses.
import { fieldAt, walkSchema } from '../../lib/schema/walk.js';
import { isObject, type JsonObject } from '../../lib/support/objects.js';

export interface Finding {
  tool?: string;
  field?: string;
  file?: string;
  problem: string;
  fix?: string;
}

const LONGEST_NAME = 64;
const COMBINATORS = ['anyOf', 'oneOf', 'allOf'];
const TYPING_KEYWORDS = ['type', '$ref', ...COMBINATORS];

export function checkTool(tool: string, inputSchema: JsonObject): Finding[] {
  const findings: Finding[] = checkName(tool);
  walkSchema(inputSchema, (node, location) => {
    for (const finding of checkNode(node, location)) {
      findings.push({ field: fieldAt(location) || undefined, ...finding });
    }
  });
  const distinct = new Map(findings.map((finding) => [JSON.stringify(finding), { tool, ...finding }]));
  return [...distinct.values()];
}

function checkName(name: string): Finding[] {
  const portable = name.replaceAll(/[^\w-]/g, '_').slice(0, LONGEST_NAME);
  if (portable === name) return [];
  const problem = `Some clients take only names of up to ${LONGEST_NAME} letters, digits, "_" and "-".`;
  return [{ problem, fix: `Rename it, for example to "${portable}".` }];
}

function* checkNode(node: JsonObject, location: string[]): Generator<Finding> {
  const combinator = location.length === 0 && COMBINATORS.find((keyword) => keyword in node);
  if (combinator) {
    yield {
      problem: `Some clients drop a tool whose input has "${combinator}" at its root.`,
      fix: 'List every field under "properties", and check the combination in the handler.',
    };
  }
  if (node.prefixItems || Array.isArray(node.items)) {
    yield {
      problem: 'Some clients refuse a tuple.',
      fix: 'Use an object with named fields, or an array of one type such as z.array(z.number()).length(2).',
    };
  } else if ([node.type].flat().includes('array') && !isTyped(node.items)) {
    yield {
      problem: 'Some clients refuse an array that does not say what it holds.',
      fix: 'Give it typed "items", as in z.array(z.string()).',
    };
  }
  // Elsewhere "properties" may only add constraints to fields that are typed already.
  if (![node.type].flat().includes('object') || !isObject(node.properties)) return;
  for (const [name, property] of Object.entries(node.properties)) {
    if (isTyped(property)) continue;
    yield {
      field: fieldAt([...location, 'properties', name]),
      problem: 'Some clients refuse a field without a type.',
      fix: 'Give it a "type": in place of z.any() or z.unknown(), use z.string() or a union of what it takes.',
    };
  }
}

function isTyped(schema: unknown): boolean {
  return isObject(schema) && TYPING_KEYWORDS.some((keyword) => keyword in schema);
}
