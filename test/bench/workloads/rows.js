// The rows of the benchmark. A row names a scenario, an interface and a catalogue, and may set:
//   needs       a feature that not every peer has
//   measure     'cost' (the default), 'startUp' or 'idleHeap'
//   isolated    start new processes, because the row reads memory or leaves much behind
//   oneAtATime  finish with each contestant before the next, because all at once would run out of sockets
//   streams     the server sends more than the reply, so no contestant may be set to JSON only
//   service     'issuer' or 'redis', which the harness starts
//   heavy       one operation takes milliseconds: run one at a time, after a short warm-up
//   headline    measure for longer
//   baseline    the row that plain-mcp's figure is compared with
import * as target from './targets.js';

const onNode20 = Number.parseInt(process.versions.node) < 22;
const usual = target.twicePeersOrNearFloor;
const everywhere = ['modern', 'session', 'sse', 'stdio'];
const fifty = { tools: 50 };
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** One row for each interface. `baseline` is given as a title, and `targets` may depend on the interface. */
function across(interfaces, title, { targets, baseline, ...row }) {
  return interfaces.map((name) => ({
    measure: 'cost',
    ...row,
    name: `${name}: ${title}`,
    interface: name,
    baseline: baseline && `${name}: ${baseline}`,
    targets: (Array.isArray(targets) ? targets : targets?.[name]) ?? [usual],
  }));
}

const headlines = [
  across(everywhere, 'call, 50 tools', {
    scenario: 'call',
    catalogue: fifty,
    headline: true,
    targets: {
      modern: onNode20 ? [target.beatsPeers(3.5), target.nearFloor(1.3)] : [target.beatsPeers(5)],
      session: onNode20 ? [target.beatsPeers(1.5), target.nearFloor(1.3), usual] : [target.beatsPeers(1.8), usual],
      stdio: [target.beatsPeers(2)],
    },
  }),
  across(everywhere, 'list, 50 tools', {
    scenario: 'list',
    catalogue: fifty,
    headline: true,
    targets: { modern: [target.beatsPeers(15)], session: [target.beatsPeers(1.7), usual] },
  }),
  across(['stdio'], 'start to first result', {
    scenario: 'call',
    catalogue: fifty,
    measure: 'startUp',
    headline: true,
    targets: [target.beatsSdks(1.1), target.nearFloor(1.2)],
  }),
];

const withTool = (featureTool) => ({ ...fifty, featureTool });

const features = [
  // 2024-11-05, the revision of the SSE rows, has no structured output.
  across(['modern', 'session', 'stdio'], 'structured output', { scenario: 'structured', catalogue: withTool('order') }),
  across(everywhere, 'prompts/get', { scenario: 'prompt', catalogue: { prompt: true } }),
  across(everywhere, 'completion', { scenario: 'complete', catalogue: { prompt: true }, needs: 'completion' }),
  across(['modern', 'session', 'stdio'], 'two-question ask', {
    scenario: 'ask',
    catalogue: withTool('book'),
    streams: true,
  }),
  across(everywhere, '10,000 progress events', {
    scenario: 'progress',
    catalogue: withTool('count'),
    steps: 10_000,
    streams: true,
    heavy: true,
  }),
  across(['modern', 'session'], 'list filtered by visible', {
    scenario: 'list',
    catalogue: { ...fifty, filtered: true },
    needs: 'filtering',
  }),
  across(['modern', 'session'], 'call with JWT', { scenario: 'call', catalogue: fifty, service: 'issuer' }),
  across(['session'], 'call with Redis', {
    scenario: 'call',
    catalogue: fifty,
    service: 'redis',
    needs: 'redis',
    baseline: 'call, 50 tools',
    targets: [usual, target.nearBaseline(1.15, 'in memory')],
  }),
  across(['session'], 'handshake', { scenario: 'handshake', catalogue: fifty }),
];

const toolCounts = [1, 500, 5000].flatMap((tools) => [
  across(['modern'], `call, ${counted(tools, 'tool')}`, {
    scenario: 'call',
    catalogue: { tools },
    ...(tools > 1 && { baseline: 'call, 1 tool', targets: [usual, target.flat] }),
  }),
  across(['modern'], `list, ${counted(tools, 'tool')}`, { scenario: 'list', catalogue: { tools }, heavy: tools > 1 }),
]);

const templateCounts = [1, 1000, 5000].map((templates) =>
  across(templates === 1000 ? everywhere : ['modern'], `read, ${counted(templates, 'template')}`, {
    scenario: 'read',
    catalogue: { templates },
    ...(templates > 1 && { baseline: 'read, 1 template', targets: { modern: [usual, target.flat] } }),
  }),
);

const paging = across(['modern', 'session'], 'page of 100 among 100,000 resources', {
  scenario: 'page',
  catalogue: { resources: 100_000, pageSize: 100 },
  needs: 'paging',
});

const large = { heavy: true, isolated: true, recordsPeakMemory: true };
const payloads = Object.entries({
  '100 B': { bytes: 100 },
  '100 kB': { bytes: 100_000, heavy: true },
  '800 kB': { bytes: 800_000, ...large, baseline: 'echo 100 kB', targets: [usual, target.linearTime(8)] },
  '8 MB': {
    bytes: 8_000_000,
    ...large,
    baseline: 'echo 800 kB',
    targets: [usual, target.linearTime(10), target.linearMemory(10)],
  },
}).map(([size, row]) =>
  across(size === '100 kB' ? everywhere : ['modern', 'stdio'], `echo ${size}`, {
    scenario: 'echo',
    catalogue: { featureTool: 'echo' },
    ...row,
  }),
);

const manyClients = [
  across(['modern', 'session'], 'one change to 5,000 listeners', {
    scenario: 'broadcast',
    catalogue: { tools: 1 },
    listeners: 5000,
    streams: true,
    heavy: true,
    isolated: true,
    oneAtATime: true,
  }),
  across(['session'], 'heap per idle session', {
    scenario: 'handshake',
    catalogue: fifty,
    measure: 'idleHeap',
    isolated: true,
    targets: [target.underKiB(0.7)],
  }),
];

const tunedHost = across(['modern', 'session'], 'call on serve()', {
  scenario: 'call',
  catalogue: fifty,
  host: 'tuned',
});

export const rows = [headlines, tunedHost, features, templateCounts, toolCounts, paging, payloads, manyClients].flat(2);
