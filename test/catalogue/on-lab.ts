// One fault on the lab: planted, diagnosed once, repaired as printed, and undone.
import { readFileSync } from 'node:fs'
import { messageOf } from '#lib/errors.ts'
import { splitShellWords } from '#lib/shell-words.ts'
import { doctor } from '../cluster/doctoring.ts'
import { ensureLab, isHealthy, nodemend, on, spoilLab, tryOn, until } from '../lab/lab.ts'
import { alarmsIn, judge } from './judge.ts'

const FUNCTIONS = readFileSync(new URL('plant.sh', import.meta.url), 'utf8')
/** After that, a new lab is quicker than kubelet's pauses between restarts. */
const SETTLE_SECONDS = 45

/** Gives what doctor finds there even so, which are false alarms. */
export async function healthyLab(kind): Promise<string[]> {
  await ensureLab(kind)
  if ((await lastingAlarms()).length === 0) return []
  await ensureLab(kind, { fresh: true })
  return lastingAlarms()
}

/** With `rollback`, the repair is also run again, and rolled back. `faults` lists what went wrong besides the score. */
export async function tryOnLab({ parts }, { log, rollback = false }) {
  const curable = parts.filter(({ repair }) => repair)
  const outcome = { isCurable: curable.length > 0, falseAlarms: [], faults: [], seconds: 0 }
  try {
    for (const part of parts) {
      await runSteps(part.plant)
      await until(() => shows(part))
    }
    const { findings, seconds } = await examine(log)
    const { named, ...verdict } = judge(parts, findings)
    Object.assign(outcome, verdict, { seconds })
    if (!outcome.isCurable || !verdict.isAdvised) return outcome

    const commands = [...new Set(findings.flatMap((finding) => (named.includes(finding) && finding.fix) || []))]
    const runs = []
    for (const command of commands) runs.push(await run(splitShellWords(command).slice(1), log))
    const left = parts.filter(({ repair }) => !repair)
    outcome.falseAlarms.push(
      ...judge(left, (await examine(log)).findings).falseAlarms.map((each) => `after the repair, ${each}`),
    )
    for (const part of curable) await until(async () => !(await shows(part)), 30)
    outcome.isRepaired = true
    if (rollback) await repeatAndRollBack(commands, runs, curable, log)
  } catch (error) {
    outcome.faults.push(messageOf(error))
  } finally {
    await undo(parts, log)
  }
  return outcome
}

async function repeatAndRollBack(commands: string[], runs, parts, log): Promise<void> {
  for (const command of commands) {
    const { hosts } = await run(splitShellWords(command).slice(1), log)
    if (Object.values(hosts).some(({ changed }) => changed > 0)) throw new Error(`a second \`${command}\` made changes`)
  }
  for (const { run: id } of runs.toReversed()) await run(['rollback', id], log)
  for (const part of parts) await until(() => shows(part))
}

async function undo(parts, log): Promise<void> {
  try {
    for (const part of parts.toReversed()) await runSteps(part.undo)
    for (const part of parts) await until(async () => !(await shows(part)), SETTLE_SECONDS)
    await until(() => isHealthy(parts[0].lab), SETTLE_SECONDS)
  } catch (error) {
    log(`The fault could not be undone, so the next one gets a new lab: ${messageOf(error)}`)
    spoilLab()
  }
}

async function examine(log) {
  const started = Date.now()
  const { findings, summary, stderr } = await doctor()
  const seconds = (Date.now() - started) / 1000
  log(summary?.run ? (await nodemend(['runs', summary.run])).stdout : stderr)
  return { findings, seconds }
}

/** Gives the run's summary. */
async function run(args: string[], log) {
  const started = Date.now()
  const { status, events, stderr } = await nodemend([...args, '--yes', '--json'])
  const summary = events.at(-1)
  log(`$ nodemend ${args.join(' ')}   # status ${status}, ${(Date.now() - started) / 1000} s`)
  if (status === 0) return summary
  log(summary?.run ? (await nodemend(['runs', summary.run])).stdout : `${JSON.stringify(summary)}\n${stderr}`)
  throw new Error(`\`nodemend ${args.slice(0, 2).join(' ')}\` ended with status ${status}`)
}

async function lastingAlarms(): Promise<string[]> {
  let alarms = []
  await until(async () => (alarms = alarmsIn((await doctor()).findings)).length === 0, SETTLE_SECONDS).catch(() => {})
  return alarms
}

async function runSteps(steps): Promise<void> {
  for (const [host, command] of steps.flatMap(Object.entries)) await on(host, `${FUNCTIONS}\n${command}`)
}

async function shows(part): Promise<boolean> {
  const answers = Object.entries(part.shows).map(([host, command]) => tryOn(host, `${FUNCTIONS}\n${command}`))
  return (await Promise.all(answers)).every(({ status }) => status === 0)
}
