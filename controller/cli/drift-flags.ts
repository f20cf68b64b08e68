import { InvalidArgumentError, Option } from 'commander'
import { checksOption } from './doctor-flags.ts'
import { hostOptions, positiveNumber, repeated, reportOption, taskOptions } from './flags.ts'
import type { HostFlags, TaskFlags } from './flags.ts'

/** Seconds. */
export const DEFAULT_DEADLINE = 300
const LONGEST_DEADLINE = 86_400

export interface DriftFlags extends HostFlags, Pick<TaskFlags, 'tags' | 'skipTags'> {
  name?: string
  doctor?: boolean
  checks?: string[]
  deadline?: number
  quiet?: boolean
  onlyNews?: boolean
  notify?: string[]
  metricsFile?: string
}

/** `schedule` takes these too, and hands them on. None of them asks a question. */
export function driftOptions(): Option[] {
  return [
    new Option('--doctor', "beside the playbooks, doctor's checks and the baselines"),
    checksOption().implies({ doctor: true }),
    ...taskOptions().filter(({ long }) => long?.endsWith('tags')),
    new Option('--name <name>', 'the name of this check in its history and metrics'),
    new Option('--deadline <seconds>', `when to give up on slow hosts (default: ${DEFAULT_DEADLINE})`).argParser(
      upToADay,
    ),
    new Option('-q, --quiet', 'print nothing when all is well'),
    new Option('--only-news', 'print nothing unless something is new or resolved'),
    repeated('--notify <url>', 'post each change of state there; @file holds the URL'),
    new Option('--metrics-file <file>', "write metrics for node_exporter's textfile collector"),
    new Option('-C, --check', 'accepted from habit: a check never changes a host'),
    new Option('-D, --diff', 'accepted from habit: diffs are always shown'),
    reportOption(),
    ...hostOptions().filter(({ long }) => !long?.startsWith('--ask-')),
  ]
}

export function recordOption(): Option {
  const checking = [
    'check',
    'checks',
    'doctor',
    'tags',
    'skipTags',
    'name',
    'onlyNews',
    'notify',
    'metricsFile',
    'report',
  ]
  return new Option('--record', "note the hosts' configuration as their baseline").conflicts(checking)
}

export function scheduleOptions(): Option[] {
  return [
    new Option(
      '--every <interval>',
      'how often: minutes that divide an hour, hours that divide a day, or 1d (default: 15m, and 1d for a backup)',
    ),
    new Option('--systemd', 'a systemd timer, not a cron line'),
    new Option('--unit-dir <folder>', 'where the timer and its service go').implies({ systemd: true }),
    new Option('--install', 'install it, in place of one of the same name').conflicts('remove'),
    new Option('--remove', 'remove it'),
  ].map((option) => option.helpGroup('Schedule:'))
}

export function serveOptions(): Option[] {
  return [
    new Option('--port <number>', 'the port; 0 takes a free one').default(8377).argParser(port),
    new Option('--bind <address>', 'the address; any but loopback needs a token').default('127.0.0.1'),
    new Option('--token-file <file>', 'a file with the token that every request must bring'),
  ]
}

function upToADay(value: string): number {
  if (positiveNumber(value) > LONGEST_DEADLINE)
    throw new InvalidArgumentError(`It must be at most ${LONGEST_DEADLINE}.`)
  return Number(value)
}

function port(value: string): number {
  if (!/^\d+$/.test(value) || Number(value) > 65_535) throw new InvalidArgumentError('It must be from 0 to 65535.')
  return Number(value)
}
