// `npm run catalogue -- [--rollback] [NAME...]`: how well doctor does on the faults. See README.md.
import { parseArgs } from 'node:util'
import { didYouMean } from '#lib/suggest.ts'
import { whatIsLacking } from '../lab/machine.ts'
import { NAMES, readFault } from './faults.ts'
import { healthyLab, tryOnLab } from './on-lab.ts'

const { values, positionals } = parseArgs({ options: { rollback: { type: 'boolean' } }, allowPositionals: true })
const unknown = positionals.find((name) => !NAMES.includes(name))
if (unknown) stop(`There is no fault named ${unknown}. ${didYouMean(unknown, NAMES)}`)
const faults = (positionals.length > 0 ? positionals : NAMES).map(readFault)
faults.sort((a, b) => (a.lab ?? '').localeCompare(b.lab ?? ''))
const lacking = faults.some(({ lab }) => lab) ? whatIsLacking() : []
if (lacking.length > 0) stop(`The lab cannot run on this machine. It lacks ${lacking.join(', ')}.`)

const rows = []
for (const fault of faults.filter(({ lab }) => lab)) {
  console.log(`\n━━ ${fault.name}`)
  const started = Date.now()
  const before = await healthyLab(fault.lab)
  const outcome = await tryOnLab(fault, { log: console.log, rollback: values.rollback })
  outcome.falseAlarms.push(...before.map((each) => `on the healthy lab, ${each}`))
  rows.push({ ...fault, ...outcome, isCurable: Boolean(fault.lab) && fault.parts.some(({ repair }) => repair) })
  console.log(`${lineOf(rows.at(-1))}\n(${Math.round((Date.now() - started) / 1000)} s)`)
}

const share = (all, isGood) => `${all.filter(isGood).length} of ${all.length}`
console.log(`
${rows.map(lineOf).join('\n')}

faults                    ${rows.length}, of which ${rows.filter(({ lab }) => lab).length} on the lab
cause named first         ${share(rows, ({ isFirst }) => isFirst)}
right command, or advice  ${share(rows, ({ isAdvised }) => isAdvised)}
false alarms              ${rows.flatMap(({ falseAlarms }) => falseAlarms).length}
repaired as printed       ${share(
  rows.filter(({ isCurable }) => isCurable),
  ({ isRepaired }) => isRepaired,
)}`)
process.exitCode = rows.some((row) => missesOf(row).length > 0) ? 1 : 0

function missesOf({ isFirst, isAdvised, isCurable, isRepaired, falseAlarms, faults: others }): string[] {
  return [
    ...(isFirst ? [] : ['the cause is not named first']),
    ...(isAdvised ? [] : ['the remedy is not the expected one']),
    ...(isCurable && !isRepaired ? ['not repaired'] : []),
    ...falseAlarms.map((each) => `false alarm: ${each}`),
    ...others,
  ]
}

function lineOf(row): string {
  const misses = missesOf(row)
  const head = `${misses.length > 0 ? '✗' : '✓'} ${row.name} (${row.lab ?? 'bundle'}, doctor ${row.seconds.toFixed(1)} s)`
  return [head, ...misses].join('\n    ')
}

function stop(message: string): never {
  console.error(message)
  process.exit(1)
}
