import { defineCheck, type Draft } from '#controller/doctor/check.ts'
import { EXPIRED } from '../shared/errors.ts'
import { clockError, describeClockError } from '../shared/host/clock.ts'
import { HOST_PART } from '../shared/host/parts.ts'
import { partsUsing } from '../shared/pki/parts.ts'

/** A smaller error is node-prereqs', unless a certificate shows it. Tokens of pods last an hour. */
const FAR_OFF_MS = 3_600_000
const NOTICEABLE_MS = 10_000

export default defineCheck({
  id: 'wrong-clock',
  finds: 'a clock so far off that sound certificates and tokens seem expired, or not yet valid',
  before: ['pki-mismatch'],
  explains: [{ ...EXPIRED, cause: 'the clock is far off, and the certificates are sound' }],
  needs: [],
  uses: ['pki'],
  evaluate(node, facts): Draft[] {
    const error = clockError(node, facts)
    const misjudged = (node.pki?.certificates ?? []).filter(({ notBefore, notAfter }) => {
      const isValidAt = (time: number) => notBefore <= time && time <= notAfter
      return isValidAt(node.now - error) && !isValidAt(node.now)
    })
    if (Math.abs(error) < (misjudged.length > 0 ? NOTICEABLE_MS : FAR_OFF_MS)) return []
    return [
      {
        subject: 'clock',
        severity: 'error',
        message: 'The clock is so far off that certificates and tokens seem invalid',
        evidence: [
          describeClockError(error),
          ...misjudged.slice(0, 1).map(({ path }) => `${path} is valid at the right time, but not by this clock`),
        ],
        symptoms: ['"x509: certificate has expired or is not yet valid"'],
        advice:
          'Set the time, as with `timedatectl set-ntp true` or `chronyc makestep`, and restart kubelet. ' +
          'Renew no certificate before that, since it would get the wrong dates.',
        breaks: [HOST_PART.clock, ...misjudged.flatMap(({ path }) => partsUsing(path))],
      },
    ]
  },
})
