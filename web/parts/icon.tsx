const PATHS = {
  good: "M5 12.5l4.5 4.5L19 7.5",
  bad: "M7 7l10 10M17 7L7 17",
  warn: "M12 6v7.5M12 18v.01",
  busy: "M12 4a8 8 0 1 1-8 8",
  plain: "M7 12h10",
  chevron: "M9 6l6 6-6 6",
  plus: "M12 5v14M5 12h14",
  theme: "M20 14.5A8.5 8.5 0 0 1 9.5 4 8.5 8.5 0 1 0 20 14.5z",
  leave: "M10 5H5v14h5M15 8l4 4-4 4M19 12H10",
};

export function Icon({ name }: { name: keyof typeof PATHS }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
