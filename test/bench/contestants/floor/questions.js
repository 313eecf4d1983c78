import { z } from 'zod';
import { elicitationParams, toolResult } from '../../workloads/results.js';
import { replyText } from './answers.js';

/** The two ways to ask a tool's questions, with state that is neither signed nor sealed. */
export function createAsker({ tools }) {
  const { questions, run } = tools.find((tool) => tool.questions) ?? {};
  if (!questions) return undefined;
  const requests = questions.map((each) => ({ method: 'elicitation/create', params: elicitationParams(z, each) }));
  const waiting = new Map();
  let nextId = 0;

  return {
    /** Gives the reply to one round of a stateless call. */
    round({ id, params: { requestState = '[]', inputResponses } }) {
      const answers = JSON.parse(requestState);
      const asked = questions[answers.length];
      if (inputResponses) answers.push(asked.schema.parse(inputResponses[asked.key].content));
      if (answers.length === questions.length) return replyText(id, JSON.stringify(toolResult(run(answers))));
      const inputRequests = { [questions[answers.length].key]: requests[answers.length] };
      const result = { resultType: 'input_required', inputRequests, requestState: JSON.stringify(answers) };
      return replyText(id, JSON.stringify(result));
    },

    /** Sends each question with `send`, waits for `settle`, and gives the reply. */
    async converse({ id }, send) {
      const answers = [];
      for (const [index, request] of requests.entries()) {
        const questionId = nextId++;
        send(JSON.stringify({ jsonrpc: '2.0', id: questionId, ...request }));
        const { content } = await new Promise((resolve) => waiting.set(questionId, resolve));
        answers.push(questions[index].schema.parse(content));
      }
      return replyText(id, JSON.stringify(toolResult(run(answers))));
    },

    settle({ id, result }) {
      waiting.get(id)(result);
      waiting.delete(id);
    },
  };
}
