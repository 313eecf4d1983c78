// Each operation is one script: atomic, one round trip, and the same flat reply from both client packages.

/** ARGV: ttl, then names and values. */
export const CREATE = `
if redis.call('EXISTS', KEYS[1]) == 1 then return 0 end
redis.call('HSET', KEYS[1], unpack(ARGV, 2))
return redis.call('PEXPIRE', KEYS[1], ARGV[1])`;

export const READ = `return redis.call('HGETALL', KEYS[1])`;

/** ARGV: ttl or '', the field that forbids the update or '', then triples of 'set' or 'remove', name and value. */
export const UPDATE = `
if redis.call('EXISTS', KEYS[1]) == 0 or redis.call('HEXISTS', KEYS[1], ARGV[2]) == 1 then return 0 end
for i = 3, #ARGV, 3 do
  if ARGV[i] == 'set' then redis.call('HSET', KEYS[1], ARGV[i + 1], ARGV[i + 2])
  else redis.call('HDEL', KEYS[1], ARGV[i + 1]) end
end
if ARGV[1] ~= '' then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
return 1`;

/** ARGV: the field that forbids the deletion or ''. */
export const DELETE = `
if redis.call('HEXISTS', KEYS[1], ARGV[1]) == 0 then redis.call('DEL', KEYS[1]) end
return 1`;

/** ARGV: the oldest sequence to keep, ttl, then sequences and data. Redis allows no id 0-0, so ids are `<sequence>-1`. */
export const APPEND = `
local last = redis.call('XREVRANGE', KEYS[1], '+', '-', 'COUNT', 1)[1]
local after = last and tonumber(string.match(last[1], '%d+')) or -1
for i = 3, #ARGV, 2 do
  if tonumber(ARGV[i]) > after then redis.call('XADD', KEYS[1], ARGV[i] .. '-1', 'data', ARGV[i + 1]) end
end
redis.call('XTRIM', KEYS[1], 'MINID', ARGV[1])
return redis.call('PEXPIRE', KEYS[1], ARGV[2])`;

/** ARGV: the first sequence. Gives ids and data by turns. */
export const READ_LOG = `
local flat = {}
for _, entry in ipairs(redis.call('XRANGE', KEYS[1], ARGV[1], '+')) do
  flat[#flat + 1] = entry[1]
  flat[#flat + 1] = entry[2][2]
end
return flat`;

/** ARGV: the limit, the window. Gives the wait, which is 0 for a call that is allowed. */
export const CONSUME = `
local count = redis.call('INCR', KEYS[1])
if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
if count <= tonumber(ARGV[1]) then return 0 end
return math.max(1, redis.call('PTTL', KEYS[1]))`;
