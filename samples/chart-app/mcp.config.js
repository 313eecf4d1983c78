import { APPS_EXTENSION, appMeta, defineApp, defineConfig, defineTool } from 'plain-mcp';
import { z } from 'zod';

const chart = defineApp({
  name: 'savings_chart',
  uri: 'ui://savings/chart',
  html: new URL('./chart.html', import.meta.url),
  prefersBorder: true,
});

const savings = defineTool({
  name: 'project_savings',
  description: 'Show how a monthly deposit grows with compound interest.',
  _meta: appMeta(chart),
  input: z.object({
    monthly: z.number().positive().max(1_000_000).describe('The deposit at the end of each month.'),
    percent: z.number().min(0).max(20).default(5).describe('Interest for a year.'),
    years: z.int().min(1).max(40).default(10),
  }),
  // The chart draws this, and hosts without apps show it as text.
  output: z.object({ balances: z.array(z.object({ year: z.int(), balance: z.int() })) }),
  annotations: { readOnlyHint: true },
  handler({ monthly, percent, years }) {
    const balances = [];
    let balance = 0;
    for (let month = 1; month <= years * 12; month++) {
      balance = balance * (1 + percent / 1200) + monthly;
      if (month % 12 === 0) balances.push({ year: month / 12, balance: Math.round(balance) });
    }
    return { balances };
  },
});

export default defineConfig({
  name: 'savings',
  version: '1.0.0',
  extensions: APPS_EXTENSION,
  tools: [savings],
  resources: [chart],
});
