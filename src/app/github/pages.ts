import { plural } from "../../core/text.js";

export interface Page {
  page: number;
  limit: number;
}

/** The closing fields of a list. `notes` says what was left out, and how to get it. */
export function pageEnd({ page, limit }: Page, hasNextPage: boolean, dropped: number, ...more: (string | false)[]) {
  const notes = [
    dropped > 0 &&
      `To fit, this page leaves out its last ${plural(dropped, "item")}. Page through with a smaller limit.`,
    ...more,
    hasNextPage && `There is more: ask again with page ${page + 1} and the same limit.`,
  ];
  return { page, limit, next_page: hasNextPage ? page + 1 : null, notes: notes.filter((note) => note !== false) };
}
