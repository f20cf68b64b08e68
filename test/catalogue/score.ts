// `npm run catalogue -- [--rollback] [--record] [NAME...]`: how well doctor does on the faults. See README.md.
import { parseArgs } from 'node:util'
import { didYouMean } from '#lib/suggest.ts'
import { whatIsLacking } from '../lab/machine.ts'
import { NAMES, readFault } from './faults.ts'
import { missesOf } from './judge.ts'
import { recordHealthyLab, tryOnBundle } from './on-bundle.ts'
import { healthyLab, tryOnLab } from './on-lab.ts'

const { values, positionals } = parseArgs({
  options: { rollback: { type: 'boolean' }, record: { type: 'boolean' } },
  allowPositionals: true,
})
const unknown = positionals.find((name) => !NAMES.includes(name))
if (unknown) stop(`There is no fault named ${unknown}. ${didYouMean(unknown, NAMES)}`)
const faults = (positionals.length > 0 ? positionals : NAMES).map(readFault)
faults.sort((a, b) => (a.lab ?? '').localeCompare(b.lab ?? ''))
const lacking = values.record || faults.some(({ lab }) => lab) ? whatIsLacking() : []
if (lacking.length > 0) stop(`The lab cannot run on this machine. It lacks ${lacking.join(', ')}.`)

if (values.record) await recordHealthyLab()

const rows = []
for (const fault of faults) {
  console.log(`\n━━ ${fault.name}`)
  const before = fault.lab ? await healthyLab(fault.lab) : []
  const outcome = await (fault.lab ? tryOnLab : tryOnBundle)(fault, { log: console.log, rollback: values.rollback })
  outcome.falseAlarms.push(...before.map((each) => `on the healthy lab, ${each}`))
  rows.push({ ...fault, ...outcome })
  console.log(lineOf(rows.at(-1)))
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

function lineOf(row): string {
  const misses = missesOf(row)
  const head = `${misses.length > 0 ? '✗' : '✓'} ${row.name} (${row.lab ?? 'bundle'}, doctor ${row.seconds.toFixed(1)} s)`
  return [head, ...misses].join('\n    ')
}

function stop(message: string): never {
  console.error(message)
  process.exit(1)
}
