export const BOOT_ID_PATH = '/proc/sys/kernel/random/boot_id'

/** The id on the last line, after whatever a login prints. A host that is going down may answer with anything. */
export function parseBootId(output: string): string | undefined {
  return /(?:^|\n)([\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/.exec(output.trimEnd())?.[1]
}
