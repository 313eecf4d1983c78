import { API, ModuleKind, SymbolFlags } from 'typescript/sync';

/** The exports of these declaration files, and the members of those that are types, for which an editor has no text. */
export function undocumentedNames(folder, files) {
  const api = new API({ cwd: folder });
  try {
    const program = api.createProgram(files, { module: ModuleKind.NodeNext, types: ['node'] });
    const { checker } = program.getProject();
    const isOwn = (symbol) => symbol.declarations.some(({ path }) => path.includes('/node_modules/plain-mcp/'));
    const names = new Map();

    for (const file of files) {
      for (const exported of checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))) {
        const symbol = exported.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(exported) : exported;
        names.set(exported.name, checker.getDocumentationCommentOfSymbol(exported) ? exported : symbol);
        if (!(symbol.flags & SymbolFlags.Type)) continue;
        const members = checker.getPropertiesOfType(checker.getDeclaredTypeOfSymbol(symbol));
        for (const member of members.filter(isOwn).filter(isPublic)) {
          names.set(`${exported.name}.${member.name}`, member);
        }
      }
    }
    if (!names.has('Config.name')) throw new Error('The declarations were not read.');
    return [...names].filter(([, symbol]) => !checker.getDocumentationCommentOfSymbol(symbol)).map(([name]) => name);
  } finally {
    api.close();
  }
}

/** Brands, which are keyed by a symbol, and private or protected members are out of a user's reach. */
function isPublic({ name, declarations }) {
  return !/^__|^#/.test(name) && !/^(protected|private) /.test(declarations[0].resolve().getText());
}
