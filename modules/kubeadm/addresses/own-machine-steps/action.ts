// What a move leaves to do on the operator's own machine. nodemend reads the files there, and edits none.
import { isIP } from 'node:net'
import { homedir } from 'node:os'
import { delimiter, join } from 'node:path'
import { targetOf } from '#controller/agents/pool.ts'
import { loadYamlFile } from '#controller/files/yaml.ts'
import type { RunSettings } from '#controller/model/options.ts'
import { hostIn, LOOPBACK } from '#controller/run/aliases.ts'
import type { Action } from '#controller/run/executor/action.ts'
import { hostScope } from '#controller/run/executor/variables.ts'
import { resolveEndpoint } from '#controller/transport/config/endpoint.ts'
import type { Target } from '#controller/transport/index.ts'
import { orUndefined, shellQuote } from '#lib/data.ts'
import { hasApiServer, isUnderWay, type AddressMapping, type NodeAddresses } from '../mapping.ts'
import { knownHostsCommands } from './known-hosts.ts'
import type * as specs from './spec.ts'

type Step = [what: string, commands: string[]]

interface Kubeconfig {
  clusters?: { name: string; cluster?: { server?: string } }[]
}

const CURRENT_CLUSTER = `"$(kubectl config view --minify -o 'jsonpath={.clusters[0].name}')"`

export const ownMachineSteps: Action<typeof specs.ownMachineSteps> = ({ mapping, nodes }, { hostTask }) => {
  if (!isUnderWay(mapping)) return { result: { commands: [], inventory: [] } }
  const { run, playHosts } = hostTask.block.batch
  const targets = playHosts.map(({ name }) => targetOf(name, hostScope(run, name), run.settings))
  const isSet = nodes.some(({ setting }) => setting)
  const knownHosts = knownHostsCommands(targets, mapping.pairs, isSet)
  const steps: Step[] = [
    ...kubeconfigSteps(mapping, nodes),
    ...(knownHosts.length > 0 ? [['Tell ssh the new addresses:', knownHosts] satisfies Step] : []),
    ['If you check for drift, record a new baseline:', [recordCommand(run.settings)]],
  ]
  const edits = isSet ? inventoryLines(targets, mapping.pairs) : []
  const shown: Step[] = edits.length > 0 ? [['Change these lines of the inventory:', edits], ...steps] : steps
  const lines = shown.flatMap(([what, commands]) => [what, ...commands.map((command) => `  ${command}`)])
  return {
    result: { commands: steps.flatMap(([, commands]) => commands), inventory: edits },
    message: lines.join('\n'),
  }
}

/** A host that is dialled by a name needs that name changed, in DNS or in ssh_config. */
function inventoryLines(targets: Target[], pairs: AddressMapping['pairs']): string[] {
  return targets.flatMap((target) => {
    const { name, host } = target
    const dialled = resolveEndpoint(target).address
    const pair = pairs.find(({ node, from }) => from === dialled || (!isIP(dialled) && node === name))
    if (!pair || pair.lost) return []
    return `${name} ansible_host=${pair.to}  # ${host === pair.from ? `was ${host}` : `or make ${host} lead there`}`
  })
}

function kubeconfigSteps(mapping: AddressMapping, nodes: NodeAddresses[]): Step[] {
  const planes = nodes.filter(hasApiServer)
  const pairs = mapping.pairs.filter(({ node }) => planes.some(({ name }) => name === node))
  const moved = (server: string) => {
    const pair = pairs.find(({ from }) => from === hostIn(server))
    const mapped = pair ? withPortOf(server, pair.to) : server
    return mapped === mapping.endpoint?.from ? mapping.endpoint.to : mapped
  }
  const found = readOwnClusters().flatMap(({ file, name, server }) => {
    const words = ['kubectl', '--kubeconfig', file, 'config', 'set-cluster', name, `--server=https://${moved(server)}`]
    return moved(server) === server ? [] : words.map(shellQuote).join(' ')
  })
  if (found.length > 0) return [['Point kubectl at the new address:', found]]

  const routes = planes.flatMap((node) => node.routes ?? [])
  const hasMoved = (address: string) => pairs.find(({ from, to }) => address === from || address === to)
  const named = routes.find(({ way, addresses }) => way === 'name' && addresses.some(hasMoved))
  if (named && !mapping.endpoint) {
    const addresses = named.addresses.map((address) => hasMoved(address)?.to ?? address).join(', ')
    return [[`Your kubeconfig stays. Make ${hostIn(named.endpoint)} lead to ${addresses} in DNS or /etc/hosts.`, []]]
  }
  const server = mapping.endpoint?.to ?? newEndpoint(planes[0]?.endpoint, pairs)
  if (!server) return []
  const command = `kubectl config set-cluster ${CURRENT_CLUSTER} ${shellQuote(`--server=https://${server}`)}`
  return [["Point kubectl at the new address, with this cluster as kubectl's current context:", [command]]]
}

/** After a run that broke off, the nodes' files have it already. One on loopback is of no use from outside. */
function newEndpoint(endpoint: string | undefined, pairs: AddressMapping['pairs']): string | undefined {
  if (!endpoint) return undefined
  const host = hostIn(endpoint)
  const pair = LOOPBACK.test(host)
    ? pairs[0]
    : (pairs.find(({ from }) => from === host) ?? pairs.find(({ to }) => to === host))
  return pair && withPortOf(endpoint, pair.to)
}

function withPortOf(server: string, address: string): string {
  return `${address.includes(':') ? `[${address}]` : address}${/:\d+$/.exec(server)?.[0] ?? ''}`
}

/** A kubeconfig that is missing or damaged must not fail a repair at its very end. */
function readOwnClusters(): { file: string; name: string; server: string }[] {
  const files = (process.env.KUBECONFIG || join(homedir(), '.kube/config')).split(delimiter)
  const clustersIn = (file: string) =>
    (loadYamlFile(file) as Kubeconfig).clusters?.map(({ name, cluster }) => {
      return { file, name: String(name), server: String(cluster?.server).replace(/^https:\/\/|\/$/g, '') }
    })
  return files.flatMap((file) => orUndefined(() => clustersIn(file)) ?? [])
}

function recordCommand({ inventory, limit, login }: RunSettings): string {
  const flags = { '-i': inventory, '--limit': limit, '-u': login.user, '--private-key': login.privateKey }
  const given = Object.entries(flags).flatMap(([flag, values]) => [values ?? []].flat().flatMap((one) => [flag, one]))
  return ['nodemend', 'drift', '--record', ...given].map(shellQuote).join(' ')
}
