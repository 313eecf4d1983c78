import { expect } from 'chai';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { inEachLibrary } from '../support/libraries.js';
import { VERSIONS, speak, toolTaking } from '../support/speak.js';

const READ_ONLY = { annotations: { readOnlyHint: true } };
const query = 'cats';

const ACCEPTED: [string, object, object][] = [
  ['fills in defaults', {}, {}],
  ['drops unrelated keys, at any depth', { why: 1, filter: { year: 1, why: 1 } }, { filter: { year: 1 } }],
  ['repairs an object sent as text', { filter: '{"year":2026}' }, { filter: { year: 2026 } }],
  ['repairs text within text', { filter: '{"year":"1","tags":"[\\"a\\"]"}' }, { filter: { year: 1, tags: ['a'] } }],
  ['repairs numbers and booleans sent as text', { limit: '5', dryRun: 'False' }, { limit: 5, dryRun: false }],
  ['leaves a string that only looks like JSON', { query: '[12]', limit: '5' }, { query: '[12]', limit: 5 }],
  ['takes null for absent where there is a default', { limit: null }, {}],
];

const REFUSED: [string, object, RegExp][] = [
  ['a missing field', { query: undefined }, /- query: is required\. Send a string\./],
  ['a missing nested field', { filter: {} }, /- filter\.year: is required\. Send an integer\./],
  ['a short string', { query: 'a' }, /- query: .*2/],
  ['a wrong choice', { order: 'best' }, /- order: .*new.*old/],
  ['a wrong element', { filter: { year: 1, tags: ['a', 7] } }, /- filter\.tags\[1\]: .*string/],
  ['a fraction', { limit: 1.5 }, /- limit: must be a whole number/],
  ['an integer that has lost digits', { limit: 2 ** 53 }, /- limit: must be a whole number/],
  ['such an integer sent as text', { limit: '9007199254740993' }, /- limit: must be a whole number/],
  ['text with no one reading', { dryRun: 'yes' }, /- dryRun: /],
  ['an empty string for a number', { limit: '' }, /- limit: /],
  ['null for an optional field', { filter: null }, /- filter: must not be null\. Send an object, or leave it out\./],
  ['a key in another case style', { dry_run: true }, /- dry_run: .*Did you mean "dryRun"\?/],
  ['a key with a typo', { limti: 5 }, /- limti: .*"limit"/],
  ['a nested near miss', { filter: { year: 1, tag: ['a'] } }, /- filter\.tag: .*"tags"/],
  ['two spellings that disagree', { dryRun: false, dry_run: true }, /- dry_run: /],
];

for (const [library, search] of inEachLibrary('search')) {
  describe(`arguments with ${library}`, () => {
    for (const [what, sent, received] of ACCEPTED) {
      it(what, async () => {
        const { send } = await toolTaking(search);
        expect(await send({ query, ...sent })).to.deep.equal({ args: { query, limit: 10, ...received } });
      });
    }

    for (const [what, sent, message] of REFUSED) {
      it(`refuses ${what}, naming the field`, async () => {
        const { send } = await toolTaking(search);
        expect((await send({ query, ...sent })).refusal).to.match(message);
      });
    }

    it('takes null for absent on a read-only tool, but not for a required field', async () => {
      const { send } = await toolTaking(search, READ_ONLY);
      expect(await send({ query, filter: null })).to.deep.equal({ args: { query, limit: 10 } });
      expect((await send({ query: null })).refusal).to.include('query: must not be null. Send a string.');
    });

    it('repairs nothing with repairArguments: false', async () => {
      const { send } = await toolTaking(search, READ_ONLY, { repairArguments: false });
      for (const sent of [{ query, limit: '5' }, { query, limit: null }, JSON.stringify({ query })]) {
        expect(await send(sent)).to.have.property('refusal');
      }
    });
  });
}

describe('a union as input', () => {
  for (const [library, action] of inEachLibrary('action')) {
    it(`is judged by the branch that its tag picks, with ${library}`, async () => {
      const { send } = await toolTaking(action);
      const { args } = await send({ kind: 'list', folder: null, size: '2' });
      expect(args).to.deep.equal({ kind: 'list', folder: 'inbox', size: 2 });
      expect((await send({ kind: 'delete', size: 1.5 })).args).to.deep.equal({ kind: 'delete', size: 1.5 });
      expect((await send({ kind: 'delete', folder: null, size: 1 })).refusal).to.include('leave it out');
      expect((await send({ kind: 'list', size: 2 ** 53 })).refusal).to.include('size: must be a whole number');
      expect((await send({ kind: 'move', size: 1 })).refusal).to.match(/kind: (?=.*list)(?=.*delete)/);
    });
  }

  it('reports the branch that came closest', async () => {
    const to = z.union([z.string(), z.object({ city: z.string(), zip: z.string() })]);
    const { send } = await toolTaking(z.object({ to }));
    expect((await send({ to: { city: 'Oslo' } })).refusal).to.include('to.zip: is required');
    expect((await send({ to: 7 })).refusal).to.match(/to: .*string.*; or .*object/);
  });
});

describe('a free-form object', () => {
  for (const [library, bag] of inEachLibrary('bag')) {
    it(`keeps its keys with ${library}`, async () => {
      const sent = { bag: { id: 'a', more: { deep: 1 } } };
      expect((await (await toolTaking(bag)).send(sent)).args).to.deep.equal(sent);
    });
  }
});

describe('a date', () => {
  for (const [library, dated] of inEachLibrary('dated')) {
    it(`travels as a date-time string with ${library}`, async () => {
      const { send, advertised } = await toolTaking(dated);
      expect(advertised.properties.due).to.deep.equal({ type: 'string', format: 'date-time' });
      for (const due of ['2026-01-31T10:00:00+01:00', '2026-01-31T10:00:00+0100', '2026-01-31 03:30:00.000-0530']) {
        expect((await send({ due })).args.due).to.deep.equal(new Date('2026-01-31T09:00Z'));
      }
      for (const due of ['tomorrow', '2026-02-30T00:00:00Z', '2026-01-31T09:00:00']) {
        expect((await send({ due })).refusal).to.include('due: must be an ISO 8601 date-time');
      }
    });
  }

  it('is converted in the one branch of a union that wants it', async () => {
    const branch = (kind, at) => z.object({ kind: z.literal(kind), at });
    const { send } = await toolTaking(
      z.union([branch('time', z.array(z.date())), branch('place', z.array(z.string()))]),
    );
    expect((await send({ kind: 'time', at: ['1970-01-01'] })).args.at).to.deep.equal([new Date(0)]);
    expect((await send({ kind: 'place', at: ['1970-01-01'] })).args.at).to.deep.equal(['1970-01-01']);
  });
});

describe('arguments', () => {
  const input = z.object({ count: z.int().default(1) });

  it('may be left out, null, or sent whole as text', async () => {
    const { send } = await toolTaking(input);
    for (const sent of [undefined, null, '', '{"count":1}']) {
      expect(await send(sent)).to.deep.equal({ args: { count: 1 } });
    }
    expect((await send([1])).refusal).to.equal('params.arguments must be an object.');
  });

  for (const version of VERSIONS) {
    it(`that are fractions or overflow get the error form of ${version}`, async () => {
      const { pipe, call } = await speak({ tools: [{ name: 'count', input, handler: () => 'ran' }] }, version);
      const write = pipe.input.write.bind(pipe.input);
      // JSON.stringify cannot spell these numbers.
      pipe.input.write = (line: any) => write(line.replace(/"number:(.*?)"/, '$1'));
      for (const number of ['1.5', '9007199254740993', '-1e19', '1e999']) {
        const { error, isError, content } = await call('count', { count: `number:${number}` });
        if (version < '2025-11-25') expect(error.code).to.equal(-32602);
        else expect(isError).to.equal(true);
        expect(error?.message ?? content[0].text).to.include(
          'Tool "count" got invalid arguments:\n- count: must be a whole',
        );
      }
      expect((await call('count', { count: 'number:2.0' })).content[0].text).to.equal('ran');
    });
  }

  it('may leave out a field that is named like a member of every object', async () => {
    const { send } = await toolTaking(z.object({ constructor: z.string().optional() }));
    expect(await send({})).to.deep.equal({ args: {} });
    expect((await send({ constructor: 'Ferrari' })).args.constructor).to.equal('Ferrari');
  });

  it('stay in ctx.request as they were sent', async () => {
    const tools = inEachLibrary('search').map(([name, input]) => ({
      name,
      input,
      handler: (_, ctx) => ctx.request.params.arguments,
    }));
    const { call } = await speak({ tools });
    for (const sent of [
      { query, why: 1 },
      { query, filter: '{"year":1}' },
    ]) {
      for (const { name } of tools) {
        expect((await call(name, sent)).content[0].text, name).to.equal(JSON.stringify(sent));
      }
    }
  });

  it('have at most limits.issues problems reported', async () => {
    const { send } = await toolTaking(z.object({ ids: z.array(z.string()) }), {}, { limits: { issues: 2 } });
    const lines = (await send({ ids: [1, 2, 3, 4, 5] })).refusal.split('\n');
    expect(lines.slice(3)).to.deep.equal(['- and 3 more, past limits.issues (2)']);
  });

  it('are not repaired past limits.values', async () => {
    const { send } = await toolTaking(z.object({ ids: z.array(z.int()) }), {}, { limits: { values: 50 } });
    expect(await send({ ids: JSON.stringify(Array(40).fill(1)) })).to.have.property('args');
    expect(await send({ ids: JSON.stringify(Array(60).fill(1)) })).to.have.property('refusal');
  });

  it('share one limits.values among all that is repaired', async () => {
    const input = z.object({ a: z.array(z.int()), b: z.array(z.int()) });
    const { send } = await toolTaking(input, {}, { limits: { values: 50 } });
    const ids = JSON.stringify(Array(40).fill(1));
    expect((await send({ a: ids, b: ids })).refusal).to.include('- b: ');
  });

  it('get a message that says how, from zod/mini with no locale', async () => {
    const { send } = await toolTaking(mini.object({ tag: mini.string().check(mini.maxLength(3)) }));
    const { localeError } = mini.config();
    mini.config({ localeError: undefined });
    const { refusal } = await send({ tag: 'long' }).finally(() => mini.config({ localeError }));
    expect(refusal).to.match(/tag: Too big.*3/);
  });

  it('of prompts and templates are converted from text, with a blank for absent', async () => {
    const input = z.object({ id: z.int(), full: z.boolean().optional() });
    const handler = (args) => JSON.stringify(args);
    const { prompt, read } = await speak({
      prompts: [{ name: 'p', input, handler }],
      resources: [{ name: 'r', uriTemplate: 'row://{id}{?full}', input, handler }],
    });
    expect((await prompt('p', { id: '7', full: '' })).messages[0].content.text).to.equal('{"id":7}');
    expect((await read('row://7?full=true')).contents[0].text).to.equal('{"id":7,"full":true}');
    for (const { error } of [await prompt('p', {}), await read('row://1.5')]) {
      expect(error.code).to.equal(-32602);
      expect(error.message).to.include('- id: ');
    }
  });
});
