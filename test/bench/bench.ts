// `npm run bench -- [PART...]`: the figures of docs/performance.md.
import { existsSync, writeFileSync } from 'node:fs'
import { cpus, totalmem } from 'node:os'
import { join } from 'node:path'
import { whatIsLacking } from '../lab/machine.ts'
import { installMitogen, runAnsible, WITH_MITOGEN } from './ansible.ts'
import { buildIn, current, released } from './builds.ts'
import { changing, firstContact } from './first-runs.ts'
import { converge, fleetOf, onEach, runUnchanged, startFleet, stopFleet, type Fleet } from './fleet.ts'
import { latency } from './latency.ts'
import { atLeast, atMost, describe, GNU_TIME, measure, medians, mediansAround, megabytesOf } from './measure.ts'
import { editedPlaybook, PRODUCT, scratch, type Row } from './measure.ts'
import { dead, moved } from './moved.ts'
import { large, restore } from './restore.ts'
import { simulated } from './simulated.ts'

const PARTS: Record<string, () => Promise<Row[]>> = {
  help,
  simulated,
  floor,
  latency: async () => latency(await twentyHosts()),
  agent,
  beside,
  mitogen: () => against('Ansible with Mitogen', 20, 5, WITH_MITOGEN),
  ansible: () => against('Ansible', 75, 1),
  contact: async () => firstContact(await twentyHosts()),
  changing: async () => changing(await twentyHosts()),
  scale,
  dead,
  moved,
  restore,
  large,
}
const WITHOUT_LAB = ['help', 'simulated']

const wanted = process.argv.slice(2)
const otherBuilds = process.env.BESIDE?.split(':') ?? []
const chosen = Object.keys(PARTS).filter((name) => wanted.length === 0 || wanted.includes(name))
const needsLab = chosen.some((name) => !WITHOUT_LAB.includes(name))
const unknown = wanted.find((name) => !Object.hasOwn(PARTS, name))
if (unknown) stop(`There is no part "${unknown}". There are: ${Object.keys(PARTS).join(', ')}.`)
const lacking = [
  ...(existsSync(GNU_TIME) ? [] : ['GNU time (Debian package time)']),
  ...(needsLab ? whatIsLacking() : []),
]
if (lacking.length > 0) stop(`The benchmark cannot run on this machine. It lacks: ${lacking.join('; ')}.`)
if (chosen.includes('ansible') || chosen.includes('mitogen')) installMitogen()
process.on('SIGINT', () => process.exit(130)).on('SIGTERM', () => process.exit(143))
if (needsLab) process.on('exit', stopFleet)

let twenty: Fleet | undefined
console.log(
  `${cpus().length} cores of ${cpus()[0].model}, ${(totalmem() / 1e9).toFixed(0)} GB, Node ${process.version}\n`,
)
console.log('| what | measured | goal | met |\n| --- | --- | --- | --- |')
for (const name of chosen) print(await PARTS[name]())

async function help(): Promise<Row[]> {
  const empty = join(scratch, 'empty.cjs')
  writeFileSync(empty, '')
  const node =
    (...args: string[]) =>
    () =>
      measure([process.execPath, ...args])
  const [bare, usage] = (await medians(21, node(empty), node(PRODUCT, '--help'))).map(({ seconds }) => seconds * 1000)
  return [atMost(`--help beyond an empty Node start of ${bare.toFixed(0)} ms`, usage - bare, 60, 'ms')]
}

async function twentyHosts(): Promise<Fleet> {
  if (twenty) return twenty
  twenty = startFleet(20)
  await converge(twenty)
  return twenty
}

async function floor(): Promise<Row[]> {
  const fleet = await twentyHosts()
  const [ssh, ours] = await medians(
    7,
    () => onEach(fleet, 'true'),
    () => runUnchanged(fleet),
  )
  return [
    { what: 'ssh HOST true', measured: describe(ssh) },
    { what: 'nodemend', measured: describe(ours) },
    atMost('against the floor', ours.seconds / ssh.seconds, 4, 'times'),
  ]
}

/** The playbook gets one more task, in which each agent reads its own peak. */
async function agent(): Promise<Row[]> {
  const playbook = editedPlaybook(
    'with-peak',
    (text) => `${text}    - shell: grep -E 'VmHWM|RssAnon' /proc/$PPID/status\n`,
  )
  const fleet = await twentyHosts()
  const { stdout } = await converge(fleet, playbook, '--json')
  const largest = (field: string) => {
    const sizes = [...stdout.matchAll(new RegExp(`"stdout":"[^"]*?${field}:\\\\t *(\\d+) kB`, 'g'))]
    if (sizes.length !== fleet.hosts.length) throw new Error(`Only ${sizes.length} agents gave their size.`)
    return megabytesOf(Math.max(...sizes.map(([, size]) => Number(size))))
  }
  return [
    atMost('the largest agent, resident', largest('VmHWM'), 64, 'MB'),
    { what: "of that, not the runtime's own file", measured: `${largest('RssAnon').toFixed(1)} MB` },
  ]
}

async function beside(): Promise<Row[]> {
  const fleet = await twentyHosts()
  const builds = [current, released(), ...otherBuilds.map((folder, index) => buildIn(folder, String(index)))]
  const contenders = builds.map((build) => () => runUnchanged(fleet, { build }))
  await medians(2, ...contenders)
  const runs = await medians(21, ...contenders)
  const names = ['nodemend', 'the release', ...otherBuilds]
  return runs.map((run, index) => ({ what: `no change: ${names[index]}`, measured: describe(run) }))
}

async function against(
  rival: string,
  factor: number,
  rounds: number,
  settings?: Record<string, string>,
): Promise<Row[]> {
  const fleet = await twentyHosts()
  const [ours, theirs] = await mediansAround(
    rounds,
    () => runUnchanged(fleet),
    () => runAnsible(fleet, settings),
  )
  return [
    { what: rival, measured: describe(theirs) },
    { what: 'nodemend beside it', measured: describe(ours) },
    atLeast(`against ${rival}`, theirs.seconds / ours.seconds, factor, 'times faster'),
  ]
}

async function scale(): Promise<Row[]> {
  const all = startFleet(200, { sharedNode: true })
  const some = fleetOf(all.hosts.slice(0, 20))
  // The 20 have fewer peers to list, so they keep their files apart.
  const apart = editedPlaybook('apart', (text) => text.replace('/srv/baseline', '/srv/apart'))
  await converge(all)
  await converge(some, apart)
  const [few, many] = await mediansAround(
    3,
    () => runUnchanged(some, { playbook: apart }),
    () => runUnchanged(all),
  )
  return [
    { what: '20 of 200 hosts', measured: describe(few) },
    { what: '200 hosts', measured: describe(many) },
    atMost('200 hosts against 20', many.seconds / few.seconds, 11, 'times'),
    atMost('controller with 200 hosts', many.megabytes, 400, 'MB'),
  ]
}

function print(rows: Row[]): void {
  for (const { what, measured, goal = '', met } of rows) {
    console.log(`| ${what} | ${measured} | ${goal} | ${met === undefined ? '' : met ? 'yes' : 'NO'} |`)
    if (met === false) process.exitCode = 1
  }
}

function stop(message: string): never {
  console.error(message)
  process.exit(1)
}
