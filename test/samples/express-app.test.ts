import { expect } from 'chai';
import { connect } from '../support/clients.js';
import { makeProject } from '../support/project.js';
import { rejection } from '../support/wait.js';
import { modern, send } from '../support/wire.js';

async function logIn(url, name) {
  const api = (method, path, body?, headers = {}) => send(new URL(`/api/${path}`, url), { method, body, headers });
  const body = { name, password: 'correct horse' };
  await api('POST', 'signup', body);
  const headers = { cookie: (await api('POST', 'login', body)).headers['set-cookie'].split(';')[0] };
  return { headers, api: (method, path, json?) => api(method, path, json, headers) };
}

async function startApp() {
  const project = await makeProject('express-app');
  const server = project.start(['server.js']);
  const url = await server.url();
  const owner = await logIn(url, 'owner');
  const { id } = (await owner.api('POST', 'notes', { title: 'Beans', body: 'Plant in May.' })).body;
  return { project, server, url, owner, id, uri: `note://${id}` };
}

describe('the Express app sample', () => {
  it('shows a note to its owner alone', async () => {
    const { url, owner, id, uri } = await startApp();
    expect((await modern(url, 'tools/list')).status).to.equal(401);

    const mine = await connect({ url, headers: owner.headers });
    expect((await mine.client.listResources()).resources.map(({ name }) => name)).to.deep.equal(['Beans']);
    expect((await mine.client.readResource({ uri })).contents[0].text).to.equal('Plant in May.');
    const { structuredContent } = await mine.callTool('search_notes', { text: 'may' });
    expect(structuredContent).to.deep.equal({ notes: [{ id, title: 'Beans', body: 'Plant in May.' }] });

    const theirs = await connect({
      url,
      headers: (await logIn(url, 'other')).headers,
      capabilities: { elicitation: {} },
    });
    expect((await theirs.client.listResources()).resources).to.deep.equal([]);
    expect((await theirs.callTool('search_notes', { text: 'may' })).structuredContent.notes).to.deep.equal([]);
    expect((await theirs.callTool('delete_note', { id })).content[0].text).to.equal(`There is no note ${id}.`);
    await rejection(theirs.client.readResource({ uri }));
  });

  for (const version of ['2025-06-18', '2026-07-28']) {
    it(`deletes only after a yes, on ${version}`, async () => {
      const { url, owner, id } = await startApp();
      const answers = [{ action: 'decline' }, { action: 'accept', content: { confirm: true } }];
      const handlers = { 'elicitation/create': () => answers.shift() };
      const { callTool } = await connect({
        url,
        version,
        headers: owner.headers,
        capabilities: { elicitation: {} },
        handlers,
      });
      for (const left of [1, 0]) {
        await callTool('delete_note', { id });
        expect((await owner.api('GET', 'notes')).body).to.have.length(left);
      }
    });
  }

  it("tells the owner's clients, and no others, of changes made through the app's own API", async () => {
    const { url, owner, id, uri } = await startApp();
    const other = await logIn(url, 'other');
    const { id: otherId } = (await other.api('POST', 'notes', { title: 'Own', body: '' })).body;
    const notifications = { resourcesListChanged: true, resourceSubscriptions: [uri, `note://${otherId}`] };
    const listen = ({ headers }) => modern(url, 'subscriptions/listen', { notifications }, { headers });
    const [mine, theirs] = [await listen(owner), await listen(other)];
    const isUpdate = ({ method }) => method === 'notifications/resources/updated';

    await owner.api('PATCH', `notes/${id}`, { body: 'Plant in June.' });
    expect((await mine.next(isUpdate)).params.uri).to.equal(uri);
    const heardBefore = theirs.messages.length;
    mine.messages.length = 0;
    await owner.api('POST', 'notes', { title: 'Peas', body: '' });
    await mine.next(({ method }) => method === 'notifications/resources/list_changed');

    // Anything sent to the other user would arrive before this.
    await other.api('PATCH', `notes/${otherId}`, { body: 'Last.' });
    expect((await theirs.next(isUpdate)).params.uri).to.equal(`note://${otherId}`);
    expect(theirs.messages).to.have.length(heardBefore + 1);
  });

  it('still has what a tool saved after a restart', async () => {
    const { project, server, url, owner } = await startApp();
    await modern(url, 'tools/call', { name: 'add_note', arguments: { title: 'Peas', body: '' } }, owner);
    await server.stop();
    const { api } = await logIn(await project.start(['server.js']).url(), 'owner');
    expect((await api('GET', 'notes')).body.map(({ title }) => title)).to.deep.equal(['Beans', 'Peas']);
  });
});
