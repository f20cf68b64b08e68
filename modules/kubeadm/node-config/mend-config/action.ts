import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { badArguments, NodemendError, refuse } from '#lib/errors.ts'
import { didYouMean } from '#lib/suggest.ts'
import { KUBEADMS_CONFIG, type FileCopy } from '#protocol/config-faults.ts'
import type { ArgsOf } from '#protocol/spec.ts'
import { askOtherHosts } from '../../other-hosts.ts'
import * as specs from './spec.ts'

type Args = ArgsOf<typeof specs.mendConfig>

/** Enough for a majority, however large the cluster is. */
const PEERS_ASKED = 8

/** The host says what it lacks, and may lack more once it has that. */
export const mendConfig: Action<typeof specs.mendConfig> = async (args, context) => {
  const { component, copy_from } = args
  if (copy_from !== undefined && !context.inventory.hasHost(copy_from))
    throw badArguments(`The inventory has no host ${copy_from}`, didYouMean(copy_from, context.inventory.hostNames))
  const answers: specs.Answers & { copies: FileCopy[] } = { copies: [] }
  const survey = () => context.readOn(context.host, specs.surveyConfig, { component, ...answers })
  const askCluster = async (about: { node?: string; running?: string } = {}) =>
    (await context.call(specs.askClusterForConfig, about, { cluster: true })).result
  const asked = new Set<string>()
  let found = await survey()
  for (let path; (path = found.wants.find((each) => !asked.has(each))); found = await survey()) {
    asked.add(path)
    const hasCopy = path === KUBEADMS_CONFIG && !copy_from
    const { kubeletConfig: text, running } =
      hasCopy || found.stillRuns ? await askCluster({ running: found.stillRuns }) : {}
    const copies = hasCopy && text ? [{ path, text }] : await askPeers(args, context, path)
    answers.copies.push(...copies.map((copy) => ({ ...copy, running })))
  }
  const { claims, doubtsResolvers } = found
  const { needsResolvers = false, nodeAddresses } = claims || doubtsResolvers ? await askCluster({ node: claims }) : {}
  answers.nodeAddresses =
    claims === undefined ? undefined : (nodeAddresses ?? (await addressesOfNamesake(context, claims)))
  return context.call(specs.mendConfig, { ...args, ...answers, needsResolvers })
}

async function askPeers({ component, copy_from }: Args, context: ActionContext, path: string): Promise<FileCopy[]> {
  const ask = async (name: string) =>
    (await context.readOn(name, specs.shareConfig, { component, path, as: name })).copies
  if (copy_from) {
    const [copy] = await ask(copy_from)
    return copy ? [{ ...copy, isChosen: true }] : refuse(`${copy_from} has no sound ${path}`, 'Name a node that works.')
  }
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
