import { dirname } from 'node:path'
import type { Change, Host, Planner } from '#agent/api/plan.ts'
import { internalAddresses, nodePath, type Node } from '#agent/formats/kube-objects.ts'
import { ownAddresses } from '#agent/kubeadm/api-route.ts'
import { readClusterConfiguration, readClusterKubeletConfig } from '#agent/kubeadm/kubeadm-config.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { forwardsToNode } from '#agent/kubeadm/node-config/coredns.ts'
import type { Examined } from '#agent/kubeadm/node-config/examine.ts'
import { examineKubelet } from '#agent/kubeadm/node-config/kubelet.ts'
import { readRunningSettings } from '#agent/kubeadm/node-config/kubelet-template.ts'
import { examineRuntime } from '#agent/kubeadm/node-config/runtime.ts'
import { isControlPlane } from '#agent/kubeadm/static-pods.ts'
import { unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import type { Component } from '#protocol/config-faults.ts'
import { runsKubelet } from '../services.ts'
import { restartKubelet, restartRuntime } from './restart.ts'
import type * as specs from './spec.ts'

/** With one of these left, a restart would only stop a service that may still run. */
const STOPS_IT = /^(?:kubelet-|runtime-(?:config|socket)$|cri-|host-renamed)/

function examine(host: Host, component: Component, { copies, needsResolvers }: specs.Answers = {}) {
  return component === 'kubelet' ? examineKubelet(host, copies, needsResolvers) : examineRuntime(host, copies)
}

export const mendConfig: Planner<typeof specs.mendConfig> = async (args, host) => {
  if (!runsKubelet(host)) return { result: { mended: [] } }
  const { faults, view, service, runsOnOldSettings } = await examine(host, args.component, args)
  const cured = faults.filter((fault) => fault.cured)
  const left = faults.filter((fault) => !fault.cured && fault.severity !== 'note')
  const obstacle = left.find(({ kind, severity }) => !severity && (cured.length === 0 || STOPS_IT.test(kind)))
  if (obstacle) refuse(describe(obstacle), obstacle.advice)
  const renamed = cured.find(({ kind }) => kind === 'host-renamed')
  if (renamed && args.nodeAddresses && !args.nodeAddresses.some((each) => ownAddresses(host).includes(each)))
    refuse(`The Node ${renamed.subject} is at ${args.nodeAddresses.join(', ')}, which is not this host`, renamed.advice)

  const warnings = [
    ...unique(cured.flatMap((fault) => fault.cured!.warnings ?? [])),
    ...left.map((fault) => `${describe(fault)}. ${fault.advice}`),
    ...(/^(?:kubelet|containerd)$/.test(service)
      ? []
      : [`This host runs ${service}, whose files nodemend does not edit.`]),
  ]
  const result = { mended: unique(cured.map(({ kind }) => kind)) }
  const edits = editsOf(host, view.files.readText, cured)
  // A run that was cut short has left the files right and the process behind.
  if (!host.live || (edits.length === 0 && !runsOnOldSettings)) return { changes: edits, warnings, result }
  const restart = await (service === 'kubelet' ? restartKubelet(host, view) : restartRuntime(host))
  return { ...restart, changes: [...edits, ...restart.changes!], warnings, result }
}

function describe({ message, evidence }: Examined): string {
  return `${message}: ${evidence.join('; ')}`
}

function editsOf(host: Host, textOf: (path: string) => string | undefined, cured: Examined[]): Change[] {
  const cures = cured.map((fault) => fault.cured!)
  const paths = unique(cures.flatMap(({ files = {} }) => Object.keys(files)))
  const missingAbove = (path: string): string[] =>
    host.files.stat(dirname(path)) ? [] : [...missingAbove(dirname(path)), dirname(path)]
  const why = (path: string) =>
    unique(cures.flatMap((cure) => (cure.files?.[path] === undefined ? [] : cure.why))).join(', ')
  return [
    ...unique(paths.flatMap(missingAbove)).map((path): Change => ({ kind: 'mkdir', path, mode: 0o755 })),
    ...paths.map((path): Change => {
      const mode = host.files.stat(path) ? undefined : 0o600
      // systemd complains of a unit that only root can read.
      return {
        kind: 'write',
        path,
        content: textOf(path)!,
        mode: path.includes('/systemd/') && mode ? 0o644 : mode,
        why: why(path),
      }
    }),
    // kubelet puts a new file in its place, which a `move` would not be undone over.
    ...cures.flatMap(({ setAside: path, why: reason }): Change | [] => {
      if (!path) return []
      const [argv, back] = [
        ['mv', '-f', '--', path, `${path}.unusable`],
        ['mv', '-f', '--', `${path}.unusable`, path],
      ]
      return { kind: 'command', argv, undo: { argv: back }, inEffect: ['test', '-e', `${path}.unusable`], why: reason }
    }),
  ]
}

export const surveyConfig: Planner<typeof specs.surveyConfig> = async (args, host) => {
  if (!runsKubelet(host)) return { result: { wants: [], doubtsResolvers: false } }
  const { faults, runsOnOldSettings } = await examine(host, args.component, args)
  const isLost = faults.some(({ kind }) => kind === 'kubelet-config')
  return {
    result: {
      wants: unique(faults.flatMap(({ wants }) => wants ?? [])),
      doubtsResolvers: faults.some(({ kind }) => kind === 'resolv-conf'),
      claims: faults.find(({ kind }) => kind === 'host-renamed')?.subject,
      stillRuns: isLost && runsOnOldSettings ? nodeName(host) : undefined,
    },
  }
}

/** Only a node in which no error is found gives its files to others. */
export const shareConfig: Planner<typeof specs.shareConfig> = async ({ component, path, as }, host) => {
  const isSound =
    runsKubelet(host) &&
    (await examine(host, component, { needsResolvers: false })).faults.every(({ severity }) => severity)
  const peer = { host: as, name: nodeName(host), addresses: ownAddresses(host), isControlPlane: isControlPlane(host) }
  const text = isSound ? host.files.readText(path) : undefined
  return { result: { copies: text?.trim() ? [{ path, text, peer }] : [] } }
}

export const askClusterForConfig: Planner<typeof specs.askClusterForConfig> = async ({ node: name, running }, host) => {
  const version = (await readClusterConfiguration(host))?.config.kubernetesVersion
  const node = name === undefined ? undefined : await host.api().get<Node>(nodePath(name))
  return {
    result: {
      kubeletConfig: await readClusterKubeletConfig(host, version),
      running: running === undefined ? undefined : await readRunningSettings(host.api(), running),
      needsResolvers: await forwardsToNode(host.api()),
      nodeAddresses: node && internalAddresses(node).length > 0 ? internalAddresses(node) : undefined,
    },
  }
}
