import { Redis } from 'ioredis';
import { expect } from 'chai';
import { redisBackplane } from 'plain-mcp/redis';
import { createClient } from 'redis';
import { SECRET, redisStore } from '../../support/backplanes.js';
import { describeRedis } from '../../support/redis.js';
import { startHttp } from '../../support/server.js';
import { sleep } from '../../support/wait.js';

const CLIENTS = {
  redis: (url) => createClient({ url }).connect(),
  'redis, with an error listener': (url) =>
    createClient({ url })
      .on('error', () => {})
      .connect(),
  ioredis: (url) => new Redis(url),
};

describeRedis("a client that is its owner's to close", () => {
  for (const [name, connect] of Object.entries(CLIENTS)) {
    it(`can be closed after the server without a word in the log: ${name}`, async () => {
      const client = await connect((await redisStore()).redis.url);
      const { server, logged } = await startHttp({ secret: SECRET, backplane: redisBackplane(client) });
      await server.ready;
      await server.close();
      await client.quit();
      await sleep(20);
      expect(logged).to.deep.equal([]);
    });
  }
});
