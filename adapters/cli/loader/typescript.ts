interface CompilerError {
  message: string;
  startLine: number;
  startColumn: number;
}

/** JavaScript with an inline source map. Throws a `SyntaxError` whose stack is the place of the mistake. */
export async function compile(filename: string, source: string): Promise<string> {
  const { transformSync } = await import('@swc/wasm-typescript');
  try {
    const transform = { nativeClassProperties: true };
    const { code, map = '' } = transformSync(source, { filename, mode: 'transform', sourceMap: true, transform });
    return `${code}\n//# sourceMappingURL=data:application/json;base64,${Buffer.from(map).toString('base64')}`;
  } catch (thrown) {
    const { message, startLine, startColumn } = thrown as CompilerError;
    const stack = `SyntaxError: ${message}\n    at ${filename}:${startLine}:${startColumn + 1}`;
    throw Object.assign(new SyntaxError(message), { stack });
  }
}
