import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect } from 'chai';
import { ErrorCode } from 'plain-mcp';
import { folderResources } from 'plain-mcp/folder';
import { startCallers } from '../support/callers.js';
import { afterTest } from '../support/cleanup.js';
import { startPipe } from '../support/pipe.js';

const PREFIX = 'file:///files/';

/** A temporary folder. `{ to }` is a symbolic link. The tests serve its subfolder "public". */
function makeFolder(files) {
  const base = mkdtempSync(join(tmpdir(), 'plain-mcp-folder-'));
  afterTest(() => rmSync(base, { recursive: true }));
  for (const [path, content] of Object.entries<any>(files)) {
    mkdirSync(dirname(join(base, path)), { recursive: true });
    if (content.to) symlinkSync(content.to, join(base, path));
    else writeFileSync(join(base, path), content);
  }
  return base;
}

async function serve(files, options = {}) {
  const base = makeFolder(files);
  const template = folderResources(join(base, 'public'), options);
  const { modern, logged } = await startPipe({ resources: [template] });
  const list = async () => (await modern('resources/list')).result.resources;
  const ref = { type: 'ref/resource', uri: template.uriTemplate };
  return {
    base,
    logged,
    list,
    names: async () => (await list()).map(({ name }) => name),
    read: (path, uri = PREFIX + path) => modern('resources/read', { uri }),
    complete: async (value) =>
      (await modern('completion/complete', { ref, argument: { name: 'path', value } })).result.completion.values,
  };
}

describe('folderResources', () => {
  it('lists each file with its type, size and time, under a URI that reads it', async () => {
    const paths = ['a.md', 'deep/er/b.md', 'odd #1?,100%25 é&+.md', 'two..dots.md'];
    const { list, read } = await serve(Object.fromEntries(paths.map((path) => [`public/${path}`, path])));
    const resources = await list();
    expect(resources.map(({ name }) => name)).to.deep.equal(paths);
    for (const { uri, name, mimeType, size, annotations } of resources) {
      expect([mimeType, size]).to.deep.equal(['text/markdown', Buffer.byteLength(name)]);
      expect(annotations.lastModified).to.match(/^\d{4}-.*Z$/);
      expect((await read(name, uri)).result.contents).to.deep.equal([{ uri, mimeType, text: name }]);
    }
  });

  for (const [name, content, mimeType, form] of [
    ['a.json', '{"é":1}', 'application/json', 'text'],
    ['a.svg', '<svg/>', 'image/svg+xml', 'text'],
    ['a.ts', 'export {}', 'text/plain', 'text'],
    ['png', 'no extension', 'text/plain', 'text'],
    ['empty.txt', '', 'text/plain', 'text'],
    ['marked.txt', '\uFEFFa\r\n', 'text/plain', 'text'],
    ['latin1.txt', Buffer.from('é', 'latin1'), 'text/plain', 'blob'],
    ['a.pdf', '%PDF-1.4', 'application/pdf', 'blob'],
    ['a.png', Buffer.from([0x89, 0x50]), 'image/png', 'blob'],
    ['video.ts', Buffer.from([0x47, 0]), 'video/mp2t', 'blob'],
    ['unknown', Buffer.from([1, 0]), 'application/octet-stream', 'blob'],
  ] as const) {
    it(`serves ${name} as ${form} of type ${mimeType}, with every byte`, async () => {
      const { result } = await (await serve({ [`public/${name}`]: content })).read(name);
      const value = Buffer.from(content).toString(form === 'text' ? 'utf8' : 'base64');
      expect(result.contents).to.deep.equal([{ uri: PREFIX + name, mimeType, [form]: value }]);
    });
  }

  it('refuses a file past maxBytes by name, and never cuts one short', async () => {
    const { read } = await serve({ 'public/fits': '1234', 'public/large': '12345' }, { maxBytes: 4 });
    expect((await read('fits')).result.contents[0].text).to.equal('1234');
    expect((await read('large')).error.message).to.equal('"large" is larger than maxBytes (4).');
  });

  for (const dotfiles of [false, true]) {
    it(`has no way out, with dotfiles: ${dotfiles}`, async () => {
      const { base, read, names, complete, logged } = await serve(
        {
          'outside.txt': 'outside',
          'public-sibling/outside.txt': 'outside',
          'public/sub/a.txt': 'inside',
          'public/file-link': { to: '../outside.txt' },
          'public/folder-link': { to: '..' },
          'public/sibling-link': { to: '../public-sibling' },
          'public/dangling': { to: '../missing' },
          'public/loop': { to: 'loop' },
        },
        { dotfiles },
      );
      const absolute = join(base, 'outside.txt');
      symlinkSync(absolute, join(base, 'public/absolute-link'));
      execFileSync('mkfifo', [join(base, 'public/pipe')]);
      const ups = ['../', 'sub/../../', '%2e%2e/', '..%2f', '%252e%252e/', '..%5c', '..\\', '%c0%ae%c0%ae/', '%'];
      const odd = ['./sub/a.txt', 'sub//a.txt', 'sub/a.txt%00', 'sub/a.txt/more', 'x'.repeat(1000)];
      const links = ['file-link', 'absolute-link', 'folder-link/outside.txt', 'sibling-link/outside.txt'];
      const notFiles = ['sub', 'sub/', 'pipe', 'dangling', 'loop'];
      const outAndBack = ['../public/sub/a.txt', 'folder-link/public/sub/a.txt'];
      const outside = [...ups.map((up) => `${up}outside.txt`), absolute, encodeURIComponent(absolute)];
      for (const path of [...outside, ...odd, ...links, ...notFiles, ...outAndBack]) {
        expect((await read(path)).error?.message, path).to.match(/^Resource not found/);
      }
      expect(await names()).to.deep.equal(['sub/a.txt']);
      expect(await complete('')).to.deep.equal(['sub/']);
      for (const typed of ['../', 'folder-link/', `${base}/`]) expect(await complete(typed), typed).to.deep.equal([]);
      expect(logged).to.deep.equal([]);
    });
  }

  it('follows links that stay inside, and lists no loop', async () => {
    const links = { 'public/latest.md': { to: 'v2/a.md' }, 'public/v2/again': { to: '.' } };
    const { read, names } = await serve({ 'public/v2/a.md': 'text', ...links });
    for (const path of ['latest.md', 'v2/again/a.md']) {
      expect((await read(path)).result.contents[0].text).to.equal('text');
    }
    expect(await read(`v2/${'again/'.repeat(20)}a.md`)).to.have.property('error');
    expect(await names()).to.deep.equal(['latest.md', 'v2/a.md']);
  });

  it('hides dotfiles and what is excluded, also behind a link or an encoding', async () => {
    const files = {
      'public/.env': 'hidden',
      'public/.git/config': 'hidden',
      'public/drafts/plan.md': 'hidden',
      'public/env-link': { to: '.env' },
      'public/plan-link': { to: 'drafts/plan.md' },
      'public/shown': 'shown',
    };
    const { read, names, complete } = await serve(files, { exclude: (path) => path === 'drafts' });
    for (const path of [
      '.env',
      '%2eenv',
      '.git/config',
      'env-link',
      'drafts/plan.md',
      '%64rafts%2fplan.md',
      'plan-link',
    ]) {
      expect((await read(path)).error?.message, path).to.match(/^Resource not found/);
    }
    expect([await names(), await complete(''), await complete('drafts/')]).to.deep.equal([['shown'], ['shown'], []]);
    expect(await (await serve(files, { dotfiles: true })).names()).to.have.length(6);
  });

  it('completes a path one folder at a time, also without a listing', async () => {
    const { complete, names } = await serve({ 'public/ab/c': '', 'public/ab/d': '', 'public/ac': '' }, { list: false });
    expect([await complete('a'), await complete('ab/d'), await names()]).to.deep.equal([['ab/', 'ac'], ['ab/d'], []]);
  });

  it('serves what is there now, when the folder is a link that is switched', async () => {
    const { base, names } = await serve({
      '.releases/1/old': '',
      '.releases/2/new': '',
      public: { to: '.releases/1' },
    });
    expect(await names()).to.deep.equal(['old']);
    rmSync(join(base, 'public'));
    symlinkSync('.releases/2', join(base, 'public'));
    expect(await names()).to.deep.equal(['new']);
  });

  it("takes a URL, a prefix and a resource's usual keys", async () => {
    const visible = (ctx) => ctx.auth.subject !== 'stranger';
    const options = { name: 'docs', uriPrefix: 'docs://', scopes: ['docs'], visible, ttlMs: 5000 };
    const resources = [folderResources(pathToFileURL(makeFolder({ 'a.md': 'text' })), options)];
    const { as } = await startCallers('modern-http', { resources });
    const read = async (subject, scopes) =>
      (await as(subject, scopes)).request('resources/read', { uri: 'docs://a.md' });
    expect((await read('alice', ['docs'])).result).to.nested.include({ 'contents[0].text': 'text', ttlMs: 5000 });
    expect((await read('alice', [])).error.code).to.equal(ErrorCode.Forbidden);
    expect((await read('stranger', ['docs'])).error.message).to.match(/^Resource not found/);
  });

  it('reports a mistake at start-up', () => {
    const base = makeFolder({ file: '' });
    for (const folder of [join(base, 'file'), join(base, 'missing'), '', undefined]) {
      expect(() => folderResources(folder)).to.throw('is not a folder');
    }
    expect(() => folderResources(base, { uriPrefix: 'docs' })).to.throw('"uriPrefix" must be');
    expect(() => folderResources(base, { maxBytes: 0 })).to.throw('"maxBytes" must be');
    expect(() => folderResources(base, { scope: ['a'] } as any)).to.throw('Did you mean "scopes"?');
    expect(() => folderResources(base, { dotFiles: true } as any)).to.throw('Did you mean "dotfiles"?');
  });
});
