// One Markdown file for each day.
import { existsSync } from 'node:fs';
import { appendFile, mkdir, readFile, readdir } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';

// Never relative: a desktop client starts the server in a folder of its own choice.
const FOLDER = process.env.JOURNAL_FOLDER ?? join(homedir(), 'journal');

/** A day becomes a file's name, so nothing but a date may pass. */
export const Day = z.iso.date().describe('A day, as YYYY-MM-DD.');

const fileOf = (day: string): string => join(FOLDER, `${Day.parse(day)}.md`);

/** In local time. Swedish dates are written YYYY-MM-DD. */
export const today = (): string => new Date().toLocaleDateString('sv');

export async function days(): Promise<string[]> {
  const names = existsSync(FOLDER) ? await readdir(FOLDER) : [];
  const stems = names.flatMap((name) => (name.endsWith('.md') ? name.slice(0, -'.md'.length) : []));
  return stems.filter((stem) => Day.safeParse(stem).success).sort();
}

export async function read(day: string): Promise<string | undefined> {
  return existsSync(fileOf(day)) ? readFile(fileOf(day), 'utf8') : undefined;
}

export async function append(day: string, text: string): Promise<void> {
  await mkdir(FOLDER, { recursive: true });
  await appendFile(fileOf(day), `- ${text}\n`);
}
