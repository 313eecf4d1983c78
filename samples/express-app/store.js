// The app's database. It knows nothing of MCP.
import { randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { promisify } from 'node:util';
import sqlite from 'node-sqlite3-wasm';

const hash = (password, salt) => promisify(scrypt)(password, salt, 32);

export function openStore(file) {
  const db = new sqlite.Database(file);
  db.exec(`
    CREATE TABLE IF NOT EXISTS users (name TEXT PRIMARY KEY, salt BLOB NOT NULL, hash BLOB NOT NULL);
    CREATE TABLE IF NOT EXISTS notes (
      id INTEGER PRIMARY KEY AUTOINCREMENT, owner TEXT NOT NULL, title TEXT NOT NULL, body TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS notes_by_owner ON notes (owner, id);
  `);
  const events = new EventEmitter();

  function announce(event, note) {
    if (note) events.emit(event, note);
    return note;
  }

  return {
    /** Emits `added`, `edited` and `removed`, each with the note. */
    events,

    async addUser(name, password) {
      const salt = randomBytes(16);
      return (
        db.run('INSERT OR IGNORE INTO users VALUES (?, ?, ?)', [name, salt, await hash(password, salt)]).changes > 0
      );
    },
    async checkPassword(name, password) {
      const user = db.get('SELECT * FROM users WHERE name = ?', [name]);
      return user !== null && timingSafeEqual(user.hash, await hash(password, user.salt));
    },

    list: (owner, { after = 0, limit = -1 } = {}) =>
      db.all('SELECT * FROM notes WHERE owner = ? AND id > ? ORDER BY id LIMIT ?', [owner, after, limit]),
    search: (owner, words) =>
      db.all("SELECT * FROM notes WHERE owner = ? AND instr(lower(title || ' ' || body), lower(?)) LIMIT 50", [
        owner,
        words,
      ]),
    get: (owner, id) => db.get('SELECT * FROM notes WHERE owner = ? AND id = ?', [owner, id]),
    add: (owner, { title, body }) =>
      announce(
        'added',
        db.get('INSERT INTO notes (owner, title, body) VALUES (?, ?, ?) RETURNING *', [owner, title, body]),
      ),
    edit: (owner, id, body) =>
      announce('edited', db.get('UPDATE notes SET body = ? WHERE owner = ? AND id = ? RETURNING *', [body, owner, id])),
    remove: (owner, id) =>
      announce('removed', db.get('DELETE FROM notes WHERE owner = ? AND id = ? RETURNING *', [owner, id])),
  };
}
