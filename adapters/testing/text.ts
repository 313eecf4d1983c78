import type { ContentBlock, ResourceContents } from '../../lib/protocol/types.js';

/** The text in the result of a tool, a resource or a prompt, with a line break between its parts. */
export function textOf(
  result: { content: ContentBlock[] } | { contents: ResourceContents[] } | { messages: { content: ContentBlock }[] },
): string {
  const parts =
    'messages' in result
      ? result.messages.map(({ content }) => content)
      : 'contents' in result
        ? result.contents
        : result.content;
  return parts.flatMap((part) => ('text' in part ? part.text : [])).join('\n');
}
