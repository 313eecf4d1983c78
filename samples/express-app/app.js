// The app as it was before MCP: a login, and a JSON API for each user's notes.
import { randomBytes } from 'node:crypto';
import express from 'express';
import session from 'express-session';
import { z } from 'zod';

const Login = z.object({ name: z.string().min(1), password: z.string().min(8) });
export const Draft = z.object({ title: z.string().min(1), body: z.string() });

export function createApp(store) {
  const app = express();
  const secret = process.env.SESSION_SECRET ?? randomBytes(32).toString('hex');
  app.use(session({ secret, resave: false, saveUninitialized: false, cookie: { sameSite: 'strict', secure: 'auto' } }));

  const api = express.Router().use(express.json());
  api.post('/signup', async (req, res) => {
    const { name, password } = Login.parse(req.body);
    res.sendStatus((await store.addUser(name, password)) ? 201 : 409);
  });
  api.post('/login', async (req, res, next) => {
    const { name, password } = Login.parse(req.body);
    if (!(await store.checkPassword(name, password))) return void res.sendStatus(401);
    req.session.regenerate((error) => {
      if (error) return next(error);
      req.session.user = name;
      res.sendStatus(204);
    });
  });

  api.use((req, res, next) => (req.session.user ? next() : res.sendStatus(401)));
  api.get('/notes', (req, res) => res.json(store.list(req.session.user)));
  api.post('/notes', (req, res) => res.status(201).json(store.add(req.session.user, Draft.parse(req.body))));
  api.patch('/notes/:id', (req, res) => {
    const { body } = Draft.pick({ body: true }).parse(req.body);
    res.sendStatus(store.edit(req.session.user, req.params.id, body) ? 204 : 404);
  });
  api.use((error, _req, res, next) => (error instanceof z.ZodError ? res.status(400).json(error.issues) : next(error)));

  return app.use('/api', api);
}
