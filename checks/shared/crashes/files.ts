// The files that make each component what it is, so that a crash can be set beside the last change.
import { join } from 'node:path'
import type { Sandbox } from '#agent/api/containers.ts'
import type { Host } from '#agent/api/host.ts'
import { shownText, steadyText } from '#agent/formats/shown-text.ts'
import { readKubelet } from '#agent/kubeadm/kubelet.ts'
import { flagsOf, hostPathOf, type StaticPod } from '#agent/kubeadm/static-pods.ts'
import { serviceCommand, unitPaths } from '#agent/kubeadm/units.ts'
import { walk } from '#agent/os/files.ts'
import { unique } from '#lib/data.ts'

/** Others, such as an encryption configuration, may be secret all through. */
export interface Paths {
  shown: string[]
  secret: string[]
}

export function pathsOfUnit(host: Host, service: string): Paths {
  const { files } = host
  const { argv, environmentFiles } = serviceCommand(files, service)
  const own = [...unitPaths(files, service), ...environmentFiles]
  const program = argv.slice(0, 1)
  if (service === 'kubelet') {
    const { configFiles, kubeconfig } = readKubelet(host)
    return { shown: [...own, ...configFiles], secret: [...program, kubeconfig] }
  }
  const settings = [...walk(files, files.realpath(`/etc/${service}`))].map(([path]) => path)
  return {
    shown: [...own, ...settings.filter((path) => /\.(?:toml|conf)$|\/daemon\.json$/.test(path))],
    secret: program,
  }
}

/** A log that a flag names changes all the time. */
export function pathsOfPod(pod: StaticPod): Paths {
  const named = Object.entries(flagsOf(pod)).filter(([flag, value]) => value.startsWith('/') && !/\blog\b/.test(flag))
  return { shown: [pod.path], secret: named.map(([, path]) => hostPathOf(pod, path)) }
}

/** kubelet keeps a pod's ConfigMaps as files. One that is as old as the pod says nothing of when it was edited. */
export function pathsOfAddon(host: Host, { pod, created }: Sandbox): Paths {
  const top = join(readKubelet(host).rootDir, 'pods', pod.uid, 'volumes/kubernetes.io~configmap')
  const inside = (folder: string) => host.files.list(folder).map((name) => join(folder, name))
  return {
    shown: [],
    secret: inside(top)
      .flatMap(inside)
      .filter((path) => (host.files.stat(path)?.modified ?? 0) > created),
  }
}

export function textsOf({ files }: Host, paths: string[]): Record<string, string> {
  const entries = paths.flatMap((path) => {
    const text = files.stat(path)?.type === 'file' ? steadyText(path, files.read(path)!) : undefined
    return text === undefined ? [] : [[path, shownText(path, text)]]
  })
  return Object.fromEntries(entries)
}

/** By the time of its inode, since `mv` and package managers keep a file's older one. */
export function changedLast(host: Host, { shown, secret }: Paths) {
  const times = unique([...shown, ...secret]).flatMap((path) => {
    const info = host.files.stat(path)
    return info?.type === 'file' ? { path, at: Math.floor(info.stats?.ctimeMs ?? info.modified) } : []
  })
  const [last] = times.sort((a, b) => b.at - a.at)
  if (!last) return undefined
  const saved = shown.includes(last.path) ? host.savedText(last.path) : undefined
  return { ...last, saved: saved && { run: saved.run, text: shownText(last.path, saved.text) } }
}
