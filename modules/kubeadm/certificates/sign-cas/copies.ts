// What the hosts of the inventory have of each CA.
import { X509Certificate } from 'node:crypto'
import type { ActionContext } from '#controller/run/executor/action.ts'
import { orUndefined } from '#lib/data.ts'
import { NodemendError } from '#lib/errors.ts'
import { inParallel } from '#lib/parallel.ts'
import { isSameCa } from '../same-ca.ts'
import { readCas, type CaFile } from './spec.ts'

const AT_ONCE = 20

export interface Copy extends Omit<CaFile, 'certificate'> {
  host: string
  isInPlay: boolean
  certificate: X509Certificate
}

/** The copies of each CA that a host of the play has, the longest lasting first. `silent` are hosts outside the play. */
export async function collectCopies({ inventory, scope, readOn }: ActionContext) {
  const inPlay = new Set(scope.get('ansible_play_hosts') as string[])
  const answers = new Map<string, CaFile[]>()
  await inParallel(inventory.hostNames, AT_ONCE, async (host) => {
    try {
      answers.set(host, (await readOn(host, readCas, {})).files)
    } catch (error) {
      if (inPlay.has(host) || !(error instanceof NodemendError)) throw error
    }
  })
  const all = inventory.hostNames.flatMap((host) =>
    (answers.get(host) ?? []).flatMap((file): Copy | [] => {
      const certificate = orUndefined(() => new X509Certificate(file.certificate))
      return certificate ? { ...file, host, isInPlay: inPlay.has(host), certificate } : []
    }),
  )
  const cas: Copy[][] = []
  for (const copy of all.sort((a, b) => endOf(b.certificate) - endOf(a.certificate))) {
    const known = cas.find(([first]) => isSameCa(first!.certificate, copy.certificate))
    if (known) known.push(copy)
    else cas.push([copy])
  }
  return {
    cas: cas.filter((copies) => copies.some(({ isInPlay }) => isInPlay)),
    silent: inventory.hostNames.filter((host) => !answers.has(host)),
  }
}

export function endOf(certificate: X509Certificate): number {
  return Date.parse(certificate.validTo)
}
