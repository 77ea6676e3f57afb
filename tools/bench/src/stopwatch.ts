import { setTimeout as sleep } from 'node:timers/promises';
import type { Daemon } from '@org/testing';
import { median, type Figure } from './scenario.ts';

const RUNS = 3;

type Start = () => Daemon;

/** Times commands from the start of their process. One that fails is an error, not a figure. */
export class Stopwatch {
  readonly figures: Figure[] = [];

  async toExit(name: string, start: Start): Promise<void> {
    this.figures.push({ name, value: await timeOf(name, start), unit: 'ms' });
  }

  /** For a command that changes nothing, and so can be repeated. */
  async medianOf(name: string, start: Start, target?: number): Promise<void> {
    const times: number[] = [];
    while (times.length < RUNS) times.push(await timeOf(name, start));
    this.figures.push({ name: `${name} (median of ${RUNS})`, value: median(times), unit: 'ms', target });
  }

  /** For a command that serves pages: until it prints their address. */
  async toLink(name: string, start: Start): Promise<void> {
    const began = performance.now();
    const command = start();
    while (!/is at http:/.test(command.stdout + command.stderr)) {
      if (await Promise.race([command.exited, sleep(5)])) throw new Error(`${name} ended:\n${command.stderr}`);
    }
    this.figures.push({ name, value: performance.now() - began, unit: 'ms' });
    await command.stop();
  }
}

async function timeOf(name: string, start: Start): Promise<number> {
  const began = performance.now();
  const { code, stdout, stderr } = await start().exited;
  if (code !== 0) throw new Error(`${name} exited with ${code}:\n${stdout}${stderr}`);
  return performance.now() - began;
}
