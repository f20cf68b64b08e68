// What the running processes hold. A busy node has 100,000 descriptors, so /proc is read directly and against a clock.
import { readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs'
import { groupBy, orUndefined } from '#lib/data.ts'

const SHOWN = 3

export interface Process {
  pid: string
  /** The kernel keeps 15 characters of it. */
  name: string
  parent: string
  isZombie: boolean
  threads: number
  residentBytes: number
}

export interface Holdings {
  pid: string
  uid: number
  descriptors: number
  inotifyInstances: number
  inotifyWatches: number
}

/** In an object, so that a test can stand in for the kernel. */
export const processTable = { list, holdings, nameOf }

function list(): Process[] {
  return pids().flatMap((pid) => {
    const [, name = '', rest] = /^\d+ \((.*)\) (.*)/s.exec(read(pid, 'stat')) ?? []
    const fields = rest?.split(' ')
    if (!fields) return []
    const residentBytes = Number(/^VmRSS:\s*(\d+)/m.exec(read(pid, 'status'))?.[1] ?? 0) * 1024
    return { pid, name, parent: fields[1]!, isZombie: fields[0] === 'Z', threads: Number(fields[17]), residentBytes }
  })
}

/** One process at a time, so that the caller can stop when its time is up. */
function* holdings(): Generator<Holdings> {
  for (const pid of pids()) {
    const open = orUndefined(() => readdirSync(`/proc/${pid}/fd`)) ?? []
    if (open.length === 0) continue
    const instances = open.filter(
      (fd) => orUndefined(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === 'anon_inode:inotify',
    )
    yield {
      pid,
      uid: orUndefined(() => statSync(`/proc/${pid}`).uid) ?? -1,
      descriptors: open.length,
      inotifyInstances: instances.length,
      inotifyWatches: instances.reduce((sum, fd) => sum + read(pid, `fdinfo/${fd}`).split('\ninotify ').length - 1, 0),
    }
  }
}

function nameOf(pid: string): string {
  return read(pid, 'comm').trim()
}

/** Adds up the amounts of each name, and gives the largest. */
export function heaviest(all: { name: string; amount: number }[]): { name: string; amount: number }[] {
  return groupBy(all, ({ name }) => name)
    .map((same) => ({ name: same[0]!.name, amount: same.reduce((sum, { amount }) => sum + amount, 0) }))
    .filter(({ amount }) => amount > 0)
    .sort((a, b) => b.amount - a.amount)
    .slice(0, SHOWN)
}

function pids(): string[] {
  return readdirSync('/proc').filter((name) => /^\d+$/.test(name))
}

function read(pid: string, name: string): string {
  return orUndefined(() => readFileSync(`/proc/${pid}/${name}`, 'latin1')) ?? ''
}
