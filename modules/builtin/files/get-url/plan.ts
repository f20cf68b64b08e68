import type { Host, Plan, Planner, PlannerArgs } from '#agent/api/plan.ts'
import type { Dict } from '#lib/data.ts'
import { badArguments, failure } from '#lib/errors.ts'
import { requireFolder, wantedBy } from '../attributes.ts'
import { digest, withPathFacts } from '../describe.ts'
import { expandPath, readFile } from '../paths.ts'
import { bodyOf, download, fileNameOf, messageFor, saveResponse, whyFailed, withoutCredentials } from '../request.ts'
import { keepFile } from '../save-bytes.ts'
import type * as specs from './spec.ts'

export const getUrl: Planner<typeof specs.getUrl> = async (args, host) => {
  const url = withoutCredentials(args.url)
  const given = expandPath(host, args.dest)
  const writing = { ...args, wanted: await wantedBy(args, host) }
  const expected = args.checksum ? await expectedChecksum(args.checksum, args, host) : undefined
  const present = host.files.stat(given)
  const mayKeep = present?.type === 'file' && !args.force
  const keep = async (result: Dict): Promise<Plan> => ({
    changes: await keepFile(host, given, writing),
    result: withPathFacts(host, given, { url, dest: given, ...result }),
  })
  if (mayKeep && expected && digest(expected.algorithm, readFile(host, given)) === expected.digest) {
    return keep({ msg: 'file already exists', elapsed: 0 })
  }

  if (args.tmp_dest) requireFolder(host, expandPath(host, args.tmp_dest))
  const condition = mayKeep && !expected && { 'if-modified-since': new Date(present.modified).toUTCString() }
  const response = await download(args.url, { ...args, headers: { ...args.headers, ...condition } }, host)
  const answer = { status_code: response.status, msg: messageFor(response), elapsed: response.elapsed }
  if (response.status === 304 && mayKeep) return keep(answer)
  if (response.status !== 200) {
    return { result: { url, dest: given, ...answer, failed: true, msg: whyFailed(response) } }
  }
  const actual = expected && digest(expected.algorithm, response.body)
  if (actual !== expected?.digest) {
    throw failure(`The download has the checksum ${actual}, not ${expected?.digest}.`, 'Check the URL and `checksum`.')
  }
  const { changes, backupFile, dest, old } = await saveResponse(host, given, response, writing)
  const checksums = {
    checksum_src: digest('sha1', response.body),
    checksum_dest: old ? digest('sha1', old) : null,
    md5sum: digest('md5', response.body),
  }
  const result = { url, dest, ...answer, ...checksums, backup_file: backupFile }
  return { changes, result: withPathFacts(host, dest, result) }
}

async function expectedChecksum(checksum: string, args: PlannerArgs<typeof specs.getUrl>, host: Host) {
  const [, algorithm, source = ''] = /^(md5|sha1|sha224|sha256|sha384|sha512):\s*(.*?)\s*$/is.exec(checksum) ?? []
  const name = fileNameOf({ url: args.url, headers: {} })
  const isListed = /^\w+:\/\//.test(source)
  const found = isListed ? findDigest(bodyOf(await download(source, args, host)).toString(), name) : source
  if (found === undefined) throw failure(`The list of checksums has none for ${name}.`, 'Check both URLs.')
  if (!algorithm || !/^[\da-f]+$/i.test(found)) {
    throw badArguments('`checksum` is not a hash and a digest.', 'Write it as sha256:DIGEST or sha256:URL.')
  }
  return { algorithm: algorithm.toLowerCase(), digest: found.toLowerCase() }
}

/** The list is a lone digest, or what sha256sum prints with or without --tag. */
function findDigest(list: string, name: string): string | undefined {
  if (/^\w+$/.test(list.trim())) return list.trim()
  return list
    .split(/\r?\n/)
    .map(
      (line) =>
        /^(?<digest>\w+) [ *]?(?:\.\/)?(?<path>[^(].*)$/.exec(line) ??
        /^\w+ ?\((?<path>.+)\) ?= (?<digest>\w+)$/.exec(line),
    )
    .find((match) => match?.groups?.path === name)?.groups?.digest
}
