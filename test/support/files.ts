/** A tree's files, from their texts. */
export const filesOf = (texts) => ({
  paths: Object.keys(texts),
  has: (path) => Object.hasOwn(texts, path),
  text: async (path) => texts[path],
  oid: (path) => texts[path],
});
