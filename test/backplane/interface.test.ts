import { expect } from 'chai';
import { onEachBackplane } from '../support/backplanes.js';
import { afterTest } from '../support/cleanup.js';
import { until } from '../support/wait.js';

const LONG = 60_000;
const entries = (...sequences) => sequences.map((sequence) => ({ sequence, data: `event ${sequence}` }));

async function connect(store, { name = 'test', channels = ['all'] } = {}) {
  const heard = [];
  let isOnline = false;
  const connection = (await store.backplane()).connect({
    name,
    channels,
    onMessage: (message) => heard.push(message),
    onStatus: (status) => (isOnline = status),
    onError: () => {},
  });
  afterTest(() => connection.close());
  await until(() => isOnline);
  return { ...connection, heard };
}

onEachBackplane('the Backplane interface', (openStore) => {
  let store, a, b;
  beforeEach(async () => {
    store = await openStore();
    [a, b] = [await connect(store), await connect(store)];
  });

  it('lets exactly one of many racing creators take a key, and gives any text back', async () => {
    const text = 'naïve \u{1F600} "quoted"\r\n\0';
    const racers = [a, b, a, b].map((side, index) => side.create('k', { by: `${index}`, [text]: text, no: '' }, LONG));
    const won = await Promise.all(racers);
    expect(won.filter(Boolean)).to.have.length(1);
    expect(await b.read('k')).to.deep.equal({ by: `${won.indexOf(true)}`, [text]: text, no: '' });
    expect(await b.read('other')).to.equal(undefined);
  });

  it('updates and deletes field by field, unless a guard field is there, and revives nothing', async () => {
    await a.create('k', { kept: '1', gone: '1' }, LONG);
    await Promise.all([a.update('k', { gone: null, one: '1' }), b.update('k', { end: 'first' }, { unless: 'end' })]);
    expect(await a.update('k', { end: 'second' }, { unless: 'end' })).to.equal(false);
    await a.delete('k', 'end');
    expect(await a.read('k')).to.deep.equal({ kept: '1', one: '1', end: 'first' });
    await b.delete('k');
    expect(await a.update('k', { late: '1' }, { ttlMs: LONG })).to.equal(false);
    expect(await a.read('k')).to.equal(undefined);
  });

  it('expires records and logs; only an update with ttlMs changes a life', async () => {
    await a.create('shortened', { n: '1' }, LONG);
    await a.update('shortened', { n: '2' }, { ttlMs: 50 });
    await a.append('log', entries(0), { keepFrom: 0, ttlMs: 50 });
    await a.create('busy', { n: '1' }, 200);
    await until(async () => !(await b.update('busy', { n: '2' })));
    expect(await b.read('shortened')).to.equal(undefined);
    expect(await b.readLog('log', 0)).to.deep.equal([]);
    expect(await b.create('busy', { n: '3' }, LONG)).to.equal(true);
  });

  it('keeps a log in order, takes a repeated write once, and trims its start', async () => {
    await a.append('log', entries(0, 1, 2), { keepFrom: 0, ttlMs: LONG });
    await b.append('log', entries(1, 2, 9, 10), { keepFrom: 0, ttlMs: LONG });
    expect(await b.readLog('log', 0)).to.deep.equal(entries(0, 1, 2, 9, 10));
    expect(await b.readLog('log', 3)).to.deep.equal(entries(9, 10));
    expect(await b.readLog('log', 11)).to.deep.equal([]);
    await a.append('log', entries(11), { keepFrom: 10, ttlMs: LONG });
    expect(await b.readLog('log', 0)).to.deep.equal(entries(10, 11));
  });

  it('publishes in order to the listeners of a channel, and counts them', async () => {
    const c = await connect(store, { channels: ['all', 'c'] });
    const counts = await Promise.all([a.publish('all', '1'), a.publish('c', '2'), a.publish('none', '3')]);
    expect(counts).to.deep.equal([3, 1, 0]);
    await until(() => b.heard.length === 1);
    await b.close();
    await until(async () => (await a.publish('all', 'last')) === 2 && c.heard.includes('last'));
    expect(c.heard.slice(0, 3)).to.deep.equal(['1', '2', 'last']);
  });

  it('counts calls together, by key, in windows of milliseconds', async () => {
    const twice = { limit: 2, windowMs: LONG };
    const waits = [await a.consume('k', twice), await b.consume('k', twice), await a.consume('k', twice)];
    expect(waits.slice(0, 2)).to.deep.equal([0, 0]);
    expect(waits[2]).to.be.within(1, LONG);
    expect(await b.consume('other', twice)).to.equal(0);

    const brief = { limit: 1, windowMs: 150 };
    expect(await a.consume('k', brief)).to.equal(0);
    expect(await until(() => a.consume('k', brief))).to.be.within(1, 150);
    await until(async () => (await b.consume('k', brief)) === 0);
  });

  it('keeps servers of different names apart', async () => {
    const stranger = await connect(store, { name: 'other' });
    await a.create('k', { n: '1' }, LONG);
    expect(await stranger.read('k')).to.equal(undefined);
    expect(await stranger.publish('all', 'hello')).to.equal(1);
  });
});
