import { AUTHORITY_NAMES, type AuthorityName } from '#protocol/signing.ts'
import { argType, defaulted, defineSpec, defineStep, listOf, oneOf, toNumber } from '#protocol/spec.ts'

const term = argType('a number of days from 90 to 36525', (value) => {
  const days = toNumber(value) ?? 0
  return days >= 90 && days <= 36525 ? days : undefined
})

export const signCas = defineSpec({
  name: 'sign_cas',
  about:
    "Has a host with the key sign each CA of the play's hosts again, with a later end and nothing else changed. A CA " +
    'that any host of the inventory has had renewed in the last 30 days is taken from there. It writes nothing.',
  args: {
    cas: defaulted(listOf(oneOf(...AUTHORITY_NAMES)), [...AUTHORITY_NAMES], 'The CAs to renew.'),
    valid_days: defaulted(term, 3653, 'For how many days from now they are to be valid.'),
  },
  returns: { certificates: 'In PEM, the one certificate of each CA that every host is to have.' },
  runOnce: true,
})

/** A host's copy of a CA. */
export interface CaFile {
  name: AuthorityName
  path: string
  /** In PEM. */
  certificate: string
  keyPath: string
  hasKey: boolean
}

export const readCas = defineStep<{}, { files: CaFile[] }>('read_cas')

/** `until` is in milliseconds since 1970. */
export const extendCa = defineStep<{ path: string; until: number }, { certificate: string }>('extend_ca')
