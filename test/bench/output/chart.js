import { figuresOf } from '../harness/run-row.js';
import { figure } from './format.js';

const LABEL_WIDTH = 170;
const PANEL_WIDTH = 350;
const LONGEST_BAR = 210;
const BAR_PITCH = 15;
const GROUP_HEIGHT = 60;
const TOP = 64;
const SERIES = [
  { key: 'ours', label: 'plain-mcp', colour: '#0b6bcb' },
  { key: 'bestPeer', colour: '#d9822b' },
  { key: 'floor', label: 'floor', colour: '#8c959f' },
];

const text = (x, y, content, extra = '') => `<text x="${x}" y="${y}"${extra}>${content}</text>`;
const heading = (x, y, content) => text(x, y, content, ' font-weight="bold"');

// Each group has its own scale, because the rows span three orders of magnitude.
function barGroup(row, x, y) {
  const figures = figuresOf(row);
  const bars = SERIES.filter(({ key }) => figures[key]).map((series) => ({ ...series, ...figures[series.key] }));
  const longest = Math.max(...bars.map(({ cost }) => cost));
  return bars.flatMap(({ label, name, colour, cost }, index) => {
    const width = Math.max(1, Math.round((cost / longest) * LONGEST_BAR));
    const top = y + index * BAR_PITCH;
    return [
      `<rect x="${x}" y="${top}" width="${width}" height="12" fill="${colour}"/>`,
      text(x + width + 6, top + 10, `${figure(cost)} ${label ?? name}`),
    ];
  });
}

/** An SVG of the headline rows, with a column for each run. */
export function chart(runs) {
  const names = runs[0].rows.filter((row) => row.headline && row.measure === 'cost').map((row) => row.name);
  const width = LABEL_WIDTH + runs.length * PANEL_WIDTH;
  const height = TOP + names.length * GROUP_HEIGHT;
  const panels = runs.flatMap(({ environment, rows }, column) => {
    const x = LABEL_WIDTH + column * PANEL_WIDTH;
    const groups = rows
      .filter((row) => names.includes(row.name))
      .flatMap((row) => barGroup(row, x, TOP + names.indexOf(row.name) * GROUP_HEIGHT));
    return [heading(x, TOP - 12, `Node ${environment.node}`), ...groups];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${width} ${height}" font-family="sans-serif" font-size="12">`,
    `<rect width="${width}" height="${height}" fill="#fff"/>`,
    heading(12, 22, 'Server CPU per request in µs. Shorter is better; each group has its own scale.'),
    ...names.map((name, index) => text(12, TOP + index * GROUP_HEIGHT + 25, name)),
    ...panels,
    '</svg>\n',
  ].join('\n');
}
