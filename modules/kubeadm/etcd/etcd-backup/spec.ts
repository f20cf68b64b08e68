import { argType, defineSpec, oneOf, optional, signature } from '#protocol/spec.ts'

const copyName = argType('a name of letters, digits, dots and dashes', (value) =>
  /^\w[\w.-]*$/.test(String(value)) ? String(value) : undefined,
)

export const etcdBackup = defineSpec({
  name: 'etcd_backup',
  formerName: 'etcd_copy',
  about:
    "Copies this member's data to /var/lib/nodemend/etcd: a snapshot if the member answers, or else its folder, " +
    'with the member stopped meanwhile. The plan says which, and a snapshot that fails stops nothing. A host without ' +
    'a member skips it.',
  args: {
    name: optional(copyName, "By default, the run's id. A copy of that name that exists is kept."),
    method: optional(oneOf('snapshot', 'offline'), 'Use this one, whether the member answers or not.'),
  },
  returns: { path: 'Where the copy is.', method: 'How it was made, if this task made it.' },
  agent: signature<{}, { path: string | null | undefined; method?: string }>(),
})
