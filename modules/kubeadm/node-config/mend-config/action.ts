import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { once } from '#lib/data.ts'
import { badArguments, NodemendError } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import type { FileCopy } from '#protocol/config-faults.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import { askOtherHosts } from '../../other-hosts.ts'
import * as specs from './spec.ts'

type Args = ArgsOf<typeof specs.mendConfig>

const KUBEADMS_CONFIG = '/var/lib/kubelet/config.yaml'
/** Enough for a majority, however large the cluster is. */
const PEERS_ASKED = 8

/** The host says what it lacks, and may lack more once it has that. */
export const mendConfig: Action<typeof specs.mendConfig> = async (args, context) => {
  const { component, copy_from } = args
  if (copy_from !== undefined && !context.inventory.hasHost(copy_from))
    throw badArguments(`The inventory has no host ${copy_from}`, didYouMean(copy_from, context.inventory.hostNames))
  const askCluster = async (node?: string) =>
    (await context.call(specs.askClusterForConfig, { node }, { cluster: true })).result
  const cluster = once(askCluster)
  const answers: specs.Answers & { copies: FileCopy[] } = { copies: [] }
  const asked = new Set<string>()
  for (;;) {
    const { wants, doubtsResolvers, claims } = await context.readOn(context.host, specs.surveyConfig, {
      component,
      ...answers,
    })
    const paths = wants.filter((path) => !asked.has(path))
    if (paths.length === 0) {
      answers.needsResolvers = doubtsResolvers && (await cluster()).needsResolvers === true
      if (claims)
        answers.nodeAddresses = (await askCluster(claims)).nodeAddresses ?? (await addressesOfNamesake(context, claims))
      return context.call(specs.mendConfig, { ...args, ...answers })
    }
    for (const path of paths) {
      asked.add(path)
      // Any other file is an installer's own, of which the cluster has no copy.
      const text = path === KUBEADMS_CONFIG && !copy_from ? (await cluster()).kubeletConfig : undefined
      answers.copies.push(...(text ? [{ path, text }] : await askPeers(args, context, path)))
    }
  }
}

async function askPeers({ component, copy_from }: Args, context: ActionContext, path: string): Promise<FileCopy[]> {
  const ask = async (name: string) =>
    (await context.readOn(name, specs.shareConfig, { component, paths: [path], as: name })).copies
  if (copy_from) return (await ask(copy_from)).map((copy) => ({ ...copy, isChosen: true }))
  const names = context.inventory.hostNames
  const distance = (name: string) => Math.abs(names.indexOf(name) - names.indexOf(context.host))
  // Its neighbours in the inventory are the likeliest to be built like it.
  const peers = names.filter((name) => name !== context.host).sort((a, b) => distance(a) - distance(b))
  const silent = (error: unknown) => (error instanceof NodemendError ? [] : Promise.reject(error))
  return (await Promise.all(peers.slice(0, PEERS_ASKED).map((name) => ask(name).catch(silent)))).flat()
}

async function addressesOfNamesake(context: ActionContext, node: string): Promise<string[] | undefined> {
  return (await askOtherHosts(context)).answers.find(([, { name }]) => name === node)?.[1].addresses
}
