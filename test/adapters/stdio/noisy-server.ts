// A stdio server with the habits that break others: it prints, and it leaves a timer running.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { runStdio } from 'plain-mcp/stdio';

const timer = setInterval(() => {}, 1000);

const tools = {
  async print() {
    console.log('from console.log');
    process.stdout.write('from stdout.write\n');
    await sleep(20);
    return 'printed';
  },
  big: () => 'é'.repeat(2_000_000),
  stuck: () => new Promise(() => {}),
  async save() {
    for (let step = 0; step < 5; step++) await sleep(10).then(() => console.log('saving'));
    writeFileSync(process.argv[2], 'saved');
  },
  async quit() {
    clearInterval(timer);
    void server.close();
    await sleep(20);
    return 'bye';
  },
};

const { server } = await runStdio({
  name: 'noisy',
  version: '1.0.0',
  graceMs: process.argv[2] === 'impatient' ? 50 : 60_000,
  tools: Object.entries(tools).map(([name, handler]) => ({ name, handler })),
});
console.log('a banner');
