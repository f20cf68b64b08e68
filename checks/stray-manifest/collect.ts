import { findStrayManifests, readStaticPods } from '#agent/kubeadm/static-pods.ts'
import { defineCollector, WITH_KUBELET } from '../collector.ts'

/** `original` is the file that defines the same pod. */
export const manifests = defineCollector({ on: WITH_KUBELET }, ({ host }) => {
  const strays = findStrayManifests(host)
  return readStaticPods(host)
    .filter(({ stopped }) => !stopped)
    .map(({ path, name }) => {
      return { path, pod: name, original: strays.find(({ stray }) => stray.path === path)?.original.path }
    })
})
