// Each CA is signed once, and all hosts get those same bytes. A run that broke off has left them on some host, where the
// next run finds them.
import { X509Certificate } from 'node:crypto'
import type { Action, ActionContext } from '#controller/run/executor/action.ts'
import { unique } from '#lib/data.ts'
import { refuse } from '#lib/errors.ts'
import { listSome } from '#lib/words.ts'
import { isSameCa, isSelfSigned } from '../same-ca.ts'
import { collectCopies, endOf, type Copy } from './copies.ts'
import * as specs from './spec.ts'

const DAY_MS = 86_400_000
/** For so long a renewal counts as the present one, which a run finishes and does not repeat. */
const RECENT_MS = 30 * DAY_MS

export const signCas: Action<typeof specs.signCas> = async (args, context) => {
  const { cas, silent } = await collectCopies(context)
  const isChosen = (copies: Copy[]) => copies.some(({ name }) => args.cas.includes(name))
  for (const copies of cas.filter((each) => !isChosen(each))) refuseExpired(copies[0]!)
  const chosen = cas.filter(isChosen)
  if (chosen.length === 0)
    refuse(
      `None of these hosts has a CA to renew`,
      'Check `cas`, and add the control planes to the inventory and to --limit.',
    )

  const term = args.valid_days * DAY_MS
  const [certificates, lines, behind]: [string[], string[], string[]] = [[], [], [...silent]]
  for (const copies of chosen) {
    const newest = copies[0]!
    const signer = isDue(newest.certificate, term) ? signerOf(copies, silent) : undefined
    const certificate = signer ? await extend(signer, Date.now() + term, context) : newest.certificate
    certificates.push(certificate.toString())
    const outcome = signer ? `${signer.host} signs it again, until ${dayOf(certificate)}` : 'it is not signed again'
    lines.push(`The ${newest.name} CA ${expiryOf(newest)}; ${outcome}.`)
    const others = copies.filter((copy) => !copy.isInPlay && !copy.certificate.raw.equals(certificate.raw))
    behind.push(...others.map(({ host }) => host))
  }
  const warning = `This run leaves out ${listSome(unique(behind))}, where an old CA may remain. Run it there too.`
  return { result: { certificates }, message: lines.join('\n'), warnings: behind.length > 0 ? [warning] : [] }
}

/** A renewal keeps the start, so a CA whose whole life is shorter than the term has never had one. */
function isDue(certificate: X509Certificate, term: number): boolean {
  const end = endOf(certificate)
  const start = Math.min(Date.parse(certificate.validFrom), Date.now())
  return end - start < term || end - Date.now() < term - RECENT_MS
}

/** Undefined if the key is only on hosts outside the play. The play's hosts then catch up with those. */
function signerOf(copies: Copy[], silent: string[]): Copy | undefined {
  const newest = copies[0]!
  const { name, certificate, keyPath } = newest
  const leaveOut = `To renew only the others, leave ${name} out of \`cas\`.`
  if (!isSelfSigned(certificate)) {
    refuse(
      `${describe(newest)} is an intermediate CA, which only ${certificate.issuer.replaceAll('\n', ', ')} can sign again`,
      `Have that issuer renew it for the same key, and put it on every host. ${leaveOut}`,
    )
  }
  const holders = copies.filter(({ hasKey }) => hasKey)
  const signer = holders.find(({ isInPlay }) => isInPlay)
  if (holders.length === 0) {
    const unasked = silent.length > 0 ? `, and ${listSome(silent)} did not answer` : ''
    refuse(
      `${describe(newest)} cannot be signed again: no host has its key in ${keyPath}${unasked}`,
      `Add the host that has the key to the inventory. If it is an external CA, put its key there for this run. ${leaveOut}`,
    )
  }
  if (!signer && endOf(certificate) < Date.now() + RECENT_MS) {
    const hosts = listSome(unique(holders.map(({ host }) => host)))
    refuse(
      `${describe(newest)} ${expiryOf(newest)}, and its key is on ${hosts}, which this run leaves out`,
      'Add a host that has the key to --limit.',
    )
  }
  return signer
}

async function extend(signer: Copy, until: number, { readOn }: ActionContext): Promise<X509Certificate> {
  const answer = await readOn(signer.host, specs.extendCa, { path: signer.path, until })
  const certificate = new X509Certificate(answer.certificate)
  if (isSameCa(certificate, signer.certificate)) return certificate
  refuse(`${describe(signer)} has just been replaced`, 'Run `nodemend doctor --only pki-mismatch`.')
}

/** Nothing that such a CA has issued could be renewed, so the run would stop halfway. */
function refuseExpired(newest: Copy): void {
  if (endOf(newest.certificate) > Date.now()) return
  refuse(
    `${describe(newest)} ${expiryOf(newest)}, and \`cas\` leaves it out`,
    `Add ${newest.name} to \`cas\`, or first put a renewed copy on every host.`,
  )
}

function describe({ name, path, host }: Copy): string {
  return `The ${name} CA (${path} on ${host})`
}

function expiryOf({ certificate }: Copy): string {
  return `${endOf(certificate) < Date.now() ? 'expired' : 'expires'} on ${dayOf(certificate)}`
}

function dayOf(certificate: X509Certificate): string {
  return new Date(endOf(certificate)).toISOString().slice(0, 10)
}
