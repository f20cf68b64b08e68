import { join } from 'node:path'
import { flagList } from '#agent/formats/flags.ts'
import { findInstallers } from '#agent/kubeadm/installer.ts'
import { readClusterConfiguration } from '#agent/kubeadm/kubeadm-config.ts'
import { nodeName } from '#agent/kubeadm/kubelet.ts'
import { findLostManifests } from '#agent/kubeadm/lost-manifests.ts'
import { configuredFlags, ownFlags, ownParts, PATCHES, patchName } from '#agent/kubeadm/manifest-edits.ts'
import { commandOf, controlPlanePods } from '#agent/kubeadm/static-pods.ts'
import { unique } from '#lib/data.ts'
import { defineCollector } from '../collector.ts'

/** kubeadm copies these from the shell that runs it. */
const PROXY = /^variable \w+_proxy$/i

/** Only names, since a value may be a secret. An installer writes the manifests from settings of its own. */
export const manifestEdits = defineCollector({ on: ['control-plane'], fromApi: true }, async ({ host, nodes }) => {
  const name = nodeName(host)
  const node = (await nodes()).find(({ metadata }) => metadata.name === name)
  const config = findInstallers(host, node).length > 0 ? undefined : (await readClusterConfiguration(host))?.config
  const pods = config ? controlPlanePods(host) : []
  const lost = findLostManifests(host).map(({ path }) => path)
  return pods.flatMap((pod) => {
    if (lost.includes(pod.path)) return []
    const words = commandOf(pod.pod)
    const patch = host.files.readText(join(PATCHES, patchName(pod.name))) ?? ''
    const own = unique([
      ...ownFlags(pod.name, words, config).filter((flag) => !patch.includes(`"${flag}=`)),
      ...ownParts(pod, config).filter(
        (part) => !PROXY.test(part) && !patch.includes(`"name": "${part.split(' ')[1]}"`),
      ),
    ])
    const present = flagList(words).map(([flag]) => flag)
    const lacking = configuredFlags(pod.name, config).flatMap(([flag]) => (present.includes(flag!) ? [] : `--${flag}`))
    return own.length + lacking.length > 0 ? { name: pod.name, own, lacking } : []
  })
})
