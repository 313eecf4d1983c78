import { propertiesOf, requiredOf } from '../../../lib/schema/walk.js';
import type { JsonObject } from '../../../lib/support/objects.js';
import { guardStdout } from '../../stdio/guard.js';
import type { ListEntry } from '../../testing/types.js';
import { openClient, type ClientOptions } from '../caller.js';
import { print, printJson } from '../terminal.js';

export async function list(source: string, options: ClientOptions): Promise<number> {
  guardStdout();
  const client = await openClient(source, options);
  const lists = {
    tools: await client.listTools(),
    resources: await client.listResources(),
    resourceTemplates: await client.listResourceTemplates(),
    prompts: await client.listPrompts(),
  };
  await client.close();
  if (options.json) {
    printJson(lists);
    return 0;
  }
  const sections = [
    section('Tools', lists.tools, toolSignature),
    section(
      'Resources',
      [...lists.resources, ...lists.resourceTemplates],
      (item) => (item.uri ?? item.uriTemplate) as string,
    ),
    section('Prompts', lists.prompts, promptSignature),
  ];
  print(sections.flat().join('\n\n') || 'Nothing is listed.');
  return 0;
}

function section(title: string, items: ListEntry[], heading: (item: ListEntry) => string): string[] {
  const lines = items.flatMap((item) => {
    const summary = item.description?.trim().split('\n')[0];
    return [`  ${heading(item)}`, ...(summary ? [`      ${summary}`] : [])];
  });
  return items.length > 0 ? [[title, ...lines].join('\n')] : [];
}

function toolSignature({ name, inputSchema }: ListEntry): string {
  const schema = inputSchema as JsonObject;
  const fields = Object.entries(propertiesOf(schema)).map(
    ([field, property]) => `${field}${requiredOf(schema).includes(field) ? '' : '?'}: ${typeName(property)}`,
  );
  return `${name}(${fields.join(', ')})`;
}

function promptSignature({ name, arguments: args = [] }: ListEntry): string {
  const names = (args as ListEntry[]).map((argument) => argument.name + (argument.required ? '' : '?'));
  return `${name}(${names.join(', ')})`;
}

function typeName(property: unknown): string {
  const { type = 'any', items, enum: choices, anyOf, oneOf } = (property ?? {}) as JsonObject;
  const branches = anyOf ?? oneOf;
  if (Array.isArray(choices)) return choices.map((choice) => JSON.stringify(choice)).join(' | ');
  if (Array.isArray(branches)) return [...new Set(branches.map(typeName))].join(' | ');
  return type === 'array' ? `${typeName(items).replace(/.* .*/, '($&)')}[]` : [type].flat().join(' | ');
}
