import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { listSome } from '#lib/words.ts'
import { fixPki, partsLacking } from '../shared/pki/remedy.ts'
import { sharedRepairs } from '../shared/repairs.ts'

const BACKUP = 'An archive of backup-etcd has it under files/.'

export default defineCheck({
  id: 'ca-missing',
  finds:
    "a CA's certificate, the cluster CA's key or a service-account key that is missing or empty, or does not parse",
  after: ['stale-address'],
  explains: [
    {
      sample: 'unable to load client CA file /etc/kubernetes/pki/ca.crt',
      pattern: /unable to load client CA|(?:ca\.(?:crt|key)|sa\.(?:key|pub)): no such file/i,
      cause: 'a file that all control planes share is lost on this host',
    },
  ],
  repairs: sharedRepairs('fix-pki'),
  needs: ['credentials'],
  uses: ['pki'],
  evaluate: (node, { planes }) =>
    (node.credentials ?? []).flatMap((fault): Draft | [] => {
      const { name, kind, path, problem, users, obstacle } = fault
      if (kind !== 'shared') return []
      const hasCopy = [node, ...planes].some(({ pki }) => pki?.trust.some(({ authority }) => authority === name))
      const holders = planes.filter(({ credentials }) => credentials?.every((other) => other.name !== name))
      const source = holders.length > 0 ? `Copy it from ${listSome(holders.map(({ host }) => host))}.` : BACKUP
      const warning = 'Never make a new one: nothing that the old one has signed would be accepted.'
      return {
        subject: path,
        severity: 'error',
        message: `The cluster's ${name} cannot be loaded`,
        evidence: [problem, `${users.join(' and ')} cannot start without it`],
        ...(!obstacle && (hasCopy || name === 'sa.pub')
          ? { repair: fixPki(node.host) }
          : { advice: `${source} ${warning}` }),
        breaks: [...partsLacking(fault), path.replace(/key$/, 'crt')],
      }
    }),
})
