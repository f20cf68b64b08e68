/** The options of a slow scenario in one of the usual files. No later scenario may depend on it. */
export const LONG = { skip: process.env.SKIP_LONG ? 'slow; --long runs it' : false }
