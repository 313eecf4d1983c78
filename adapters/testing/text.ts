import type { ContentBlock, ResourceContents } from '../../lib/protocol/types.js';

type AnyResult =
  { content: ContentBlock[] } | { contents: ResourceContents[] } | { messages: { content: ContentBlock }[] };

/** The text in the result of a tool, a resource or a prompt, with a line break between its parts. */
export function textOf(result: AnyResult): string {
  return partsOf(result)
    .flatMap((part) => ('text' in part ? part.text : []))
    .join('\n');
}

function partsOf(result: AnyResult): (ContentBlock | ResourceContents)[] {
  if ('messages' in result) return result.messages.map(({ content }) => content);
  return 'contents' in result ? result.contents : result.content;
}
