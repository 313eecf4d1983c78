import { compileResource, type CompiledResource } from '../define/resource.js';
import type { ResourceDefinition } from '../define/types.js';
import { withPlainLetters } from '../define/uri-template.js';

/** Templates whose fixed start and end have the same lengths, by that text. */
interface Family {
  prefixLength: number;
  suffixLength: number;
  byEnds: Map<string, CompiledResource[]>;
}

/** Finds a URI's template by its fixed ends, so that a read costs the same among five templates or five thousand. */
export class TemplateIndex {
  readonly #families: Family[];

  constructor(templates: Iterable<ResourceDefinition>) {
    const families = new Map<string, Family>();
    const mostSpecificFirst = [...templates].sort(
      (a, b) => fixedLength(b) - fixedLength(a) || wideVariables(a) - wideVariables(b),
    );
    for (const resource of mostSpecificFirst.map(compileResource)) {
      const { prefix, suffix } = resource.template!;
      const lengths = `${prefix.length}/${suffix.length}`;
      const family = families.get(lengths) ?? {
        prefixLength: prefix.length,
        suffixLength: suffix.length,
        byEnds: new Map(),
      };
      families.set(lengths, family);
      if (!family.byEnds.has(prefix + suffix)) family.byEnds.set(prefix + suffix, []);
      family.byEnds.get(prefix + suffix)!.push(resource);
    }
    this.#families = [...families.values()].sort(
      (a, b) => b.prefixLength - a.prefixLength || b.suffixLength - a.suffixLength,
    );
  }

  find(given: string): ResourceDefinition | undefined {
    const uri = withPlainLetters(given);
    for (const { prefixLength, suffixLength, byEnds } of this.#families) {
      const candidates = byEnds.get(uri.slice(0, prefixLength) + uri.slice(uri.length - suffixLength));
      const resource = candidates?.find(({ template }) => template!.match(uri));
      if (resource) return resource.definition;
    }
    return undefined;
  }
}

function fixedLength({ uriTemplate }: ResourceDefinition): number {
  return uriTemplate!.replaceAll(/\{[^}]*\}/g, '').length;
}

/** Variables that take slashes too. */
function wideVariables({ uriTemplate }: ResourceDefinition): number {
  return uriTemplate!.match(/\{[+#]|\{\/[^}]*\*/g)?.length ?? 0;
}
