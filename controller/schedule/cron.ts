import { shellQuote } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { timeFieldsOf, type TimeField } from './interval.ts'
import { runTool, type Job, type Scheduler } from './job.ts'

const MARK = / # nodemend:([\w.-]+)$/
/** Vixie cron and its heirs refuse or cut a longer command. */
const LONGEST_COMMAND = 990

/** One line in the user's crontab, known by the comment at its end. Every other line stays byte for byte. */
export const cron: Scheduler = {
  text: (job) => `${lineOf(job)}\n`,
  installed: () => readCrontab().flatMap((line) => nameIn(line) ?? []),
  install(job) {
    const line = lineOf(job)
    writeCrontab([...without(job.name), Buffer.from(line).toString('latin1')])
    return `Installed ${job.name} in your crontab:\n${line}`
  },
  remove(name) {
    writeCrontab(without(name))
    return `Removed ${name} from your crontab.`
  },
}

function lineOf({ name, minutes, folder, argv }: Job): string {
  const { minute, hour } = timeFieldsOf(minutes, name)
  const command = `cd ${quote(folder)} && ${argv.map(quote).join(' ')} # nodemend:${name}`
  if (Buffer.byteLength(command) <= LONGEST_COMMAND) return `${field(minute, 59)} ${field(hour, 23)} * * * ${command}`
  throw new NodemendError('usage', `The command is longer than the ${LONGEST_COMMAND} bytes that cron takes.`, {
    hint: 'Use --systemd, or move settings to ansible.cfg and -e @FILE.',
  })
}

function field({ first, step }: TimeField, last: number): string {
  return step === 1 ? '*' : step ? `${first}-${last}/${step}` : String(first)
}

/**
 * Cron ends a command at a bare `%`, and crons disagree on `\\`. So each `%` is escaped outside the quotes, where the
 * shell reads it the same way, and a quote follows each backslash.
 */
function quote(word: string): string {
  const pieces = word.split(/(%)|(?<=\\)/).filter(Boolean)
  return pieces.map((piece) => (piece === '%' ? '\\%' : shellQuote(piece))).join('') || "''"
}

function without(name: string): string[] {
  return readCrontab().filter((line) => nameIn(line) !== name)
}

function nameIn(line: string): string | undefined {
  return MARK.exec(line)?.[1]
}

/** Any failure but "there is none" throws, or the write that follows would wipe the user's lines. */
function readCrontab(): string[] {
  const text = runTool(['crontab', '-l'], { tolerated: /no crontab for|can't open .*No such file/ }).toString('latin1')
  return text === '' ? [] : text.replace(/\n$/, '').split('\n')
}

function writeCrontab(lines: string[]): void {
  runTool(['crontab', '-'], { input: Buffer.from(lines.map((line) => `${line}\n`).join(''), 'latin1') })
}
