// The lines of shell that make a trial of an address. They may use the functions of the trial's script.
import { subnetOf } from '#agent/formats/network-edit.ts'
import { shellQuote } from '#lib/data.ts'
import type { Addressing } from '#protocol/network.ts'
import { wordAfter } from '../interfaces.ts'
import type { AddressMove } from '../move.ts'
import type { NetworkManager } from '../network-manager.ts'

type Manager = Pick<NetworkManager, 'reload' | 'revive'>

/** The number of a routing table, and the priority of the first of three rules. */
const TABLE = 32100

const line = (...words: (string | number)[]) => words.map((word) => shellQuote(String(word))).join(' ')
const tolerant = (command: string) => `${command} 2>/dev/null || true`
const cidr = ({ address, prefix }: Addressing) => `${address}/${prefix}`

/**
 * What is sent from the new address takes the way that it will take once the old one is gone. So a wrong gateway or
 * prefix fails the first login, while the old address keeps its own way.
 */
export function holdBeside(move: AddressMove): string[] {
  const { interface: name, from, to } = move
  const hold = [awaitLink(move), add(move, to)]
  const [left, entered] = [subnetOf(from).range, subnetOf(to).range]
  if (!to.gateway || (to.gateway === from.gateway && left === entered)) return hold
  const rule = (offset: number, ...words: (string | number)[]) =>
    line('ip', 'rule', 'add', 'pref', TABLE + offset, 'from', to.address, ...words)
  return [
    ...hold,
    ...unroute(to),
    line('ip', 'route', 'add', entered, 'dev', name, 'table', TABLE),
    line('ip', 'route', 'add', 'default', 'via', to.gateway, 'dev', name, 'onlink', 'table', TABLE),
    rule(0, 'to', left, 'lookup', TABLE),
    rule(1, 'lookup', 'main', 'suppress_prefixlength', 0),
    rule(2, 'lookup', TABLE),
  ]
}

export function giveUp(move: AddressMove, address: Addressing): string[] {
  return [
    keepSecondaries(move),
    ...unroute(address),
    tolerant(line('ip', 'addr', 'del', cidr(address), 'dev', move.interface)),
  ]
}

/** Leaves the interface with the new address alone, or fails. `routes` are set by hand where no manager does it. */
export function switchOver(move: AddressMove, { reload }: Manager, routes: string[][]): string[] {
  const { interface: name, from, to } = move
  return [
    keepSecondaries(move),
    // A manager works in the background, and one may be told to keep what it finds.
    ...(reload.length > 0
      ? [...reload, tolerant(line('within', 10, 'lacks', name, from.address))]
      : byHand(move, to, routes)),
    ...giveUp(move, from),
    ...isSet(move, to),
    ...unroute(to),
  ]
}

/** Goes on whatever fails, and does by hand what the manager does not. The new address returns as the extra one. */
export function switchBack(move: AddressMove, { reload, revive }: Manager, routes: string[][]): string[] {
  const { from, to } = move
  const unlessSet = (lines: string[]) =>
    lines.length > 0 ? [`{ ${isSet(move, from).join(' && ')}; } || { ${lines.join('; ')}; }`] : []
  return [
    awaitLink(move),
    keepSecondaries(move),
    ...reload,
    ...unlessSet(revive),
    ...(reload.length > 0 ? unlessSet(byHand(move, from, routes)) : byHand(move, from, routes)),
    ...giveUp(move, to),
  ]
}

/** Of the interface's routes, those that depend on the old address: as they are, and as they are to be. */
export function movedRoutes({ from, to }: AddressMove, routes: string[][]) {
  const moves = new Map([
    [`src ${from.address}`, to.address],
    [`via ${from.gateway}`, to.gateway],
  ])
  const moved = (route: string[]) => route.map((word, index) => moves.get(`${route[index - 1]} ${word}`) ?? word)
  const dependent = routes.filter(
    (route) =>
      wordAfter('proto', route) !== 'kernel' &&
      ['src', 'via'].some((key) => moves.has(`${key} ${wordAfter(key, route)}`)),
  )
  return { before: dependent, after: dependent.map(moved) }
}

function byHand(move: AddressMove, address: Addressing, routes: string[][]): string[] {
  return [add(move, address), ...routes.map((route) => line('ip', 'route', 'replace', ...route))]
}

function isSet({ interface: name }: AddressMove, address: Addressing): string[] {
  const holds = line('within', 10, 'holds', name, address.address)
  return address.gateway ? [holds, line('within', 10, 'routes_by', name, address.gateway)] : [holds]
}

/** Without this, the first address of a subnet takes the others with it. */
function keepSecondaries({ interface: name }: AddressMove): string {
  return `echo 1 > ${shellQuote(`/proc/sys/net/ipv4/conf/${name}/promote_secondaries`)}`
}

function add({ interface: name, label }: AddressMove, address: Addressing): string {
  return line('ip', 'addr', 'replace', cidr(address), 'brd', '+', 'dev', name, ...(label ? ['label', label] : []))
}

/** At a boot, the manager may not have come to the interface yet. */
function awaitLink(move: AddressMove): string {
  return tolerant(line('within', 30, 'holds', move.interface, '0/0'))
}

function unroute({ address }: Addressing): string[] {
  const rules = [0, 1, 2].map((offset) => line('ip', 'rule', 'del', 'pref', TABLE + offset, 'from', address))
  return [...rules, line('ip', 'route', 'flush', 'table', TABLE)].map(tolerant)
}
