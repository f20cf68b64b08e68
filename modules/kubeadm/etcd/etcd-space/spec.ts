import { defineSpec, signature } from '#protocol/spec.ts'

export type MemberSpace = {
  name: string
  cluster: string
  members: string[]
  leader: boolean
  revision: number
  alarms: string[]
  size: number
  size_in_use: number
  quota: number | null
  data_dir: string
  free: number
  free_for_copy: number
}

export const etcdSpace = defineSpec({
  name: 'etcd_space',
  about:
    "Tells how full this member's database and its disk are. It first waits a little until every member answers and " +
    'has a leader, and fails otherwise. An alarm is no obstacle. A host without a member skips it.',
  args: {},
  returns: {
    name: "The member's name.",
    cluster: "The id of etcd's cluster, in hexadecimal.",
    members: 'The names of all members.',
    leader: 'Whether this member leads.',
    revision: 'The newest revision.',
    alarms: 'The alarms that any member has raised, such as NOSPACE.',
    size: 'The bytes of the database, which is what the quota counts.',
    size_in_use: 'Those of them that are in use, by objects and by their history.',
    quota: "The quota in the member's settings, or none if it is turned off.",
    data_dir: "The member's data folder.",
    free: 'The free bytes of its disk.',
    free_for_copy: 'The bytes that a copy in /var/lib/nodemend may take, if the member is to be defragmented too.',
  },
  agent: signature<{}, MemberSpace>(),
})
