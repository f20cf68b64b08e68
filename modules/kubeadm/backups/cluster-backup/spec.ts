import { argType, defaulted, defineSpec, defineStep, listOf, optional, path, text, toNumber } from '#protocol/spec.ts'

const atLeastOne = argType('a whole number above 0', (value) => {
  const number = toNumber(value)
  return Number.isInteger(number) && number! > 0 ? number : undefined
})

export const clusterBackup = defineSpec({
  name: 'cluster_backup',
  about:
    "Saves a snapshot of etcd and a control plane's files as one archive on the controller. It runs once, and takes " +
    "the freshest member that any of the batch's hosts can reach. It changes no host and takes no lock on one, and a " +
    'rollback leaves the archive.',
  args: {
    dest: optional(path, 'A folder on the controller. By default, `backups` in the state folder.'),
    keep: defaulted(atLeastOne, 14, 'How many good backups of this cluster to keep in that folder.'),
    recipients: optional(listOf(text), 'Public keys of age. The host encrypts the archive for them.'),
  },
  returns: {
    path: 'The archive, on the controller.',
    cluster: "The cluster's id.",
    revision: 'The revision that the snapshot holds at least.',
    source: 'The host that it came from.',
    removed: 'The older backups that were removed.',
  },
  runOnce: true,
  driftResult: {},
})

/** A member of etcd that a control plane can take a snapshot from. */
export interface Member {
  /** Absent for the host's own. */
  url?: string
  id: string
  etcdCluster: string
  voters: number
  revision: number
  appliedIndex: number
  size: number
}

export interface Survey {
  cluster: string
  members: Member[]
  /** Why each of the others cannot serve. */
  problems: string[]
}

/** A host that is no control plane gives nothing. */
export const surveyForBackup = defineStep<{}, { survey?: Survey }>('survey_for_backup')

export interface Order {
  url?: string
  created: string
  /** The host's name in the inventory. */
  host: string
  recipients?: string[]
}

export const sendBackup = defineStep<Order, { revision: number; sha256: string }>('send_backup')
