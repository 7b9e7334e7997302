import type { ModelSettings } from "./settings.js";

/** What a request costs, in dollars. */
export type Pricing = (input_tokens: number, output_tokens: number) => number;

/** Undefined if the price is not known. A list price counts only on the server of the provider that lists it. */
export async function pricingOf({ price, isLocal, model, baseUrl }: ModelSettings): Promise<Pricing | undefined> {
  if (price) return (input, output) => (input * price.input + output * price.output) / 1e6;
  if (isLocal) return () => 0;
  const { calcPrice } = await import("@pydantic/genai-prices");
  const listed = (input_tokens: number, output_tokens: number) =>
    calcPrice({ input_tokens, output_tokens }, model, { providerApiUrl: baseUrl })?.total_price ?? 0;
  // The list also has models that it gives no price for.
  return listed(1000, 1000) > 0 ? listed : undefined;
}
