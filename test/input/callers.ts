// One way to make a call and answer its questions, on every transport and revision.
import { startPipe } from '../support/pipe.js';
import { startHttp } from '../support/server.js';
import { until } from '../support/wait.js';
import { MODERN, SESSION_VERSIONS, modern, openSession, openSse, rpc } from '../support/wire.js';

export const EVERY_CAPABILITY = { elicitation: { form: {}, url: {} }, sampling: { tools: {} }, roots: {} };

export const WAYS = ['http', 'sse', 'stdio'].flatMap((transport) =>
  [...SESSION_VERSIONS, ...(transport === 'sse' ? [] : [MODERN])].map((version) => ({ transport, version })),
);

/** One way for each of the two mechanisms by which a question travels. */
export const ERAS = [
  { transport: 'stdio', version: '2025-11-25' },
  { transport: 'http', version: MODERN },
];

export const nameWay = ({ transport, version }) => `${transport} on ${version}`;
export const accept = (content) => ({ action: 'accept', content });
export const YES = accept({ confirm: true });
export const SAID = { role: 'assistant', model: 'test', content: { type: 'text', text: 'Paris' } };
export const ROOTS = { roots: [{ uri: 'file:///project' }] };
export const textOf = ({ content, contents, messages }: any) =>
  (content?.[0] ?? contents?.[0] ?? messages[0].content).text;
export const isQuestion = (message) => message.method !== undefined && message.id !== undefined;

/**
 * A session on any transport. `post` sends a message; `received()` is all that the server has sent, on any stream.
 * On HTTP a request's POST is not awaited, because its headers wait for its first event.
 */
export async function startSession(config, { transport, version = '2025-11-25', capabilities = {} }: any) {
  if (transport === 'stdio') {
    const pipe = await startPipe(config, { version, capabilities });
    const end = () => pipe.input.end();
    return withHelpers({ ...pipe, post: pipe.write, received: () => pipe.messages, end });
  }
  const http = await startHttp(config);
  if (transport === 'sse') {
    const { id, post, stream } = await openSse(http.url, { version, capabilities });
    return withHelpers({ ...http, id, post, received: () => stream.messages, end: stream.abort });
  }
  const session = await openSession(http.url, { version, capabilities });
  const replies = [await session.get()];
  const post = (body) => {
    const posted = session.post(body).then((reply) => replies.push(reply));
    return isQuestion(body) ? void posted.catch(() => {}) : posted;
  };
  const received = () => replies.flatMap(({ messages }) => messages);
  return withHelpers({ ...http, id: session.id, post, received, end: session.delete });
}

function withHelpers(session): any {
  const next = (matches) => until(() => session.received().find(matches));
  const replyTo = (id) => next((message) => message.id === id && !message.method);
  /** Sends a request and gives its id. */
  async function begin(method, params?) {
    const body = rpc(method, params);
    await session.post(body);
    return body.id;
  }
  return {
    ...session,
    next,
    replyTo,
    begin,
    request: async (method, params?) => replyTo(await begin(method, params)),
    notify: (method, params?) => session.post({ jsonrpc: '2.0', method: `notifications/${method}`, params }),
    respond: (id, result) => session.post({ jsonrpc: '2.0', id, result }),
    heard: (method) => session.received().filter((message) => message.method === method),
  };
}

/**
 * `call(method, params, answer)` runs a request to its end, with `answer({ method, params })` for each question.
 * It gives the last response, and the `questions` that came before it.
 */
export async function startCaller(config, { capabilities = EVERY_CAPABILITY, ...way }: any) {
  const caller = await (way.version === MODERN ? modernCaller : sessionCaller)(config, { ...way, capabilities });
  return {
    ...caller,
    callTool: (name, answer?, args?) => caller.call('tools/call', { name, arguments: args }, answer),
  };
}

async function sessionCaller(config, way) {
  const session = await startSession(config, way);
  const answered = new Set();
  async function call(method, params, answer) {
    const id = await session.begin(method, params);
    const questions = [];
    for (;;) {
      const message = await session.next((m) => (isQuestion(m) ? !answered.has(m.id) : m.id === id));
      if (!message.method) return { ...message, questions };
      answered.add(message.id);
      questions.push({ method: message.method, params: message.params });
      await session.respond(message.id, answer(questions.at(-1)));
    }
  }
  return { ...session, call };
}

async function modernCaller(config, { transport, capabilities }) {
  const served: any = await (transport === 'stdio' ? startPipe(config, { capabilities }) : startHttp(config));
  const request =
    served.modern ?? (async (method, params) => (await modern(served.url, method, params, { capabilities })).final());
  async function call(method, params, answer) {
    const questions = [];
    let carried = {};
    for (;;) {
      const response = await request(method, { ...params, ...carried });
      if (response.result?.resultType !== 'input_required') return { ...response, questions };
      const { inputRequests = {}, requestState } = response.result;
      questions.push(...Object.values(inputRequests));
      const answers = Object.entries(inputRequests).map(([key, question]) => [key, answer(question)]);
      carried = { requestState, inputResponses: Object.fromEntries(answers) };
    }
  }
  return { ...served, request, call };
}

/** One round of a modern tool call over HTTP: gives the JSON-RPC response. */
export async function round(url, name, params = {}, options = {}) {
  const reply = await modern(url, 'tools/call', { name, ...params }, { capabilities: EVERY_CAPABILITY, ...options });
  return reply.final();
}
