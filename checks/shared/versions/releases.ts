import type { ClusterFacts } from '#controller/doctor/check.ts'

/** What an unfinished upgrade breaks. */
export const ONE_VERSION = 'one version of the control plane'

/** Each component on each control plane, by the image in its manifest. */
export function componentsOf({ planes }: ClusterFacts) {
  return planes.flatMap(({ host, versions }) => (versions?.components ?? []).map((each) => ({ host, ...each })))
}

export function recordedVersions({ planes }: ClusterFacts) {
  return planes.find(({ clusterVersions }) => clusterVersions)?.clusterVersions
}
