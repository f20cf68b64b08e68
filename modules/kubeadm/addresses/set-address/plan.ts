import { join } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { splitHostPort } from '#agent/formats/address.ts'
import { moveAddress } from '#agent/formats/network-edit.ts'
import { isOnTrial, readExtraAddress, TRIAL_SCRIPT } from '#agent/kubeadm/address-trial.ts'
import { readEndpoints, recordedAddresses, resolveOn } from '#agent/kubeadm/api-route.ts'
import { nodeName, readKubelet } from '#agent/kubeadm/kubelet.ts'
import { asBookkeeping } from '#agent/kubeadm/repair-state.ts'
import { runningService, serviceRuns } from '#agent/kubeadm/running-service.ts'
import { failure, refuse } from '#lib/errors.ts'
import { CLOUD_DROP_INS, cloudConfigs } from '../cloud-init.ts'
import { findHeld, readRoutes } from '../interfaces.ts'
import { findNetworkManager, gives } from '../network-manager.ts'
import { kubeletRestart } from '../restart-moved-node/plan.ts'
import { recreateNetworkPods } from '../restart-network-pods/plan.ts'
import { SAVED_MOVE } from '../saved-move.ts'
import { giveUp, holdBeside, movedRoutes, switchBack, switchOver } from './commands.ts'
import type * as specs from './spec.ts'

export const tryNewAddress: Planner<typeof specs.tryNewAddress> = async ({ move, seconds }, host) => {
  const { interface: name, from, to } = move
  const manager = await findNetworkManager(host, name, [from.address, to.address])
  const [held, before, extra] = [await findHeld(host, to.address), readExtraAddress(host), holdBeside(move)]
  if (held && (gives(manager, to.address) || String(before?.lines) === String(extra))) return { result: {} }
  const change: Change = {
    kind: 'address',
    action: 'add',
    interface: name,
    ...to,
    gateway: to.gateway === from.gateway ? undefined : to.gateway,
    seconds,
    forth: before ? giveUp(move, before) : [],
    back: giveUp(move, to),
    extra,
    why: `beside ${from.address}`,
  }
  return { changes: [...SAVED_MOVE.write(host, { move }), change], result: { onTrial: true } }
}

export const tryWithoutOldAddress: Planner<typeof specs.tryWithoutOldAddress> = async (args, host) => {
  const { move, seconds, preview, back } = args
  const { interface: name, from, to } = move
  const manager = await findNetworkManager(host, name, [from.address, to.address])
  const files = manager.files.flatMap(({ path, text, fields }) => {
    const content = moveAddress(text, fields, from, to)
    return content === text ? [] : { path, content }
  })
  if (files.length === 0 && !readExtraAddress(host) && !(await findHeld(host, from.address))) return { result: {} }
  if (!preview && recordedAddresses(host).includes(from.address)) {
    const fault = `The node's files still name ${from.address}`
    if (back) return { result: {}, warnings: [`${fault}, so it keeps that too. Roll back the run that edited them.`] }
    refuse(fault, 'Run change-node-ip, which edits them before it drops the address.')
  }
  const routes = movedRoutes(move, await readRoutes(host, name))
  const isEdited = files.length > 0
  const change: Change = {
    kind: 'address',
    action: 'drop',
    interface: name,
    address: from.address,
    prefix: from.prefix,
    seconds,
    files,
    forth: isEdited ? switchOver(move, manager, routes.after) : giveUp(move, from),
    back: isEdited ? switchBack(move, manager, routes.before) : [],
    extra: [],
    why: isEdited ? `${manager.name} gets ${to.address} in ${files.map(({ path }) => path).join(', ')}` : undefined,
  }
  const endpoints = preview ? [] : await workingEndpoints(host, from.address, to.address)
  return { changes: [change], result: { onTrial: true, endpoints } }
}

async function workingEndpoints(host: Host, from: string, to: string): Promise<string[]> {
  const working: string[] = []
  for (const { endpoint, place } of readEndpoints(host)) {
    const name = splitHostPort(endpoint).host
    if ((await resolveOn(host, name)).includes(from))
      refuse(
        `${place} looks for the API at ${name}, which still leads to ${from}`,
        `Make it lead to ${to}, and run again.`,
      )
    if (await answers(host, endpoint)) working.push(endpoint)
  }
  return working
}

function answers(host: Host, endpoint: string): Promise<boolean> {
  const { host: name, port } = splitHostPort(endpoint)
  return host.network().canConnect(name, Number(port), 5)
}

/** That the controller gets in does not show that the node gets out. */
export const confirmTrial: Planner<typeof specs.confirmTrial> = async ({ move, drops, endpoints = [] }, host) => {
  if (!isOnTrial(host)) {
    // The answer to an earlier confirmation may have been lost.
    const isKept = drops ? !(await findHeld(host, move.from.address)) : await findHeld(host, move.to.address)
    if (isKept) return {}
    throw failure('The login came too late', 'Run again with a higher confirm_timeout.')
  }
  for (const endpoint of endpoints) {
    if ((await answers(host, endpoint)) || (await answers(host, endpoint))) continue
    throw failure(
      `Without its old address, the host cannot reach the API at ${endpoint}`,
      'Correct the routes or the firewall between the subnets, and run again.',
    )
  }
  if (!drops) return { changes: script('confirm') }
  // Connections from that address would hang until they time out. Not every kernel can end them.
  const hangUp: Change = {
    kind: 'command',
    argv: ['ss', '-K', 'src', move.from.address],
    anyStatus: true,
    repeatable: true,
  }
  const note = SAVED_MOVE.write(host, { move, droppedAt: Date.now() })
  return { changes: [...note, ...script('confirm'), ...asBookkeeping([hangUp])] }
}

export const endTrial: Planner<typeof specs.endTrial> = (_, host) => ({
  changes: isOnTrial(host) ? script('back') : [],
  result: () => ({
    held: host
      .network()
      .addresses()
      .map(({ address }) => address),
  }),
})

function script(verb: 'confirm' | 'back'): Change[] {
  return asBookkeeping([{ kind: 'command', argv: ['/bin/sh', TRIAL_SCRIPT, verb], repeatable: true }])
}

export const keepCloudInitOut: Planner<typeof specs.keepCloudInitOut> = (_, { files }) => {
  if (!files.stat(CLOUD_DROP_INS) || files.stat('/etc/cloud/cloud-init.disabled')) return {}
  const isOff = (path: string) => /^network:[\s{]*config: *["']?disabled/m.test(files.readText(path) ?? '')
  if (cloudConfigs(files).some((path) => path.endsWith('.cfg') && isOff(path))) return {}
  const path = join(CLOUD_DROP_INS, '99-nodemend-network.cfg')
  const content = '# Written by nodemend, which has changed the address.\nnetwork: {config: disabled}\n'
  return { changes: [{ kind: 'write', path, content, mode: 0o644, why: 'or cloud-init writes the old address back' }] }
}

/** Its connection to the API may have left from the old address. */
export const reconnectKubelet: Planner<typeof specs.reconnectKubelet> = async ({ move, preview }, host) => {
  const saved = SAVED_MOVE.read(host)
  const droppedAt = saved?.move.to.address === move.to.address ? saved.droppedAt : undefined
  const since = droppedAt ?? (preview ? Date.now() : undefined)
  if (since === undefined || !host.files.stat(readKubelet(host).kubeconfig)) return { result: {} }
  const result = { node: nodeName(host), since }
  const running = await runningService(host, 'kubelet')
  if (running && running.started > since) return { result }
  return { changes: await kubeletRestart(host), waits: [serviceRuns(host, 'kubelet')], result }
}

/** A CNI picks the node's address from the interface when it starts. */
export const reconnectNetworkPods: Planner<typeof specs.reconnectNetworkPods> = ({ node, since }, host) =>
  recreateNetworkPods(host, new Set([node]), since)
