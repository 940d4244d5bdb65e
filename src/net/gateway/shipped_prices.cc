// List prices for the standard tier, as of 2026-12-21. The providers publish them at
//   https://platform.claude.com/docs/en/about-claude/pricing
//   https://developers.openai.com/api/docs/pricing
//   https://ai.google.dev/gemini-api/docs/pricing
// The figures were read from the catalogue of that date in @earendil-works/pi-ai 1.11.0, and for
// older models from pydantic/genai-prices of 2026-08-21.
#include <array>

#include "gateway/prices.h"

namespace cordon::net {
namespace {

constexpr LongContext kFlat;
constexpr LongContext kAbove200k{200'000, 2, 1.5};
constexpr LongContext kAbove272k{272'000, 2, 1.5};

// Where a provider has no rate for the cache, the column repeats that for input.
// clang-format off
constexpr auto kShippedTariffs = std::to_array<Tariff>({
  // model                   input  output  cache read, write  max out  window
  {"claude-fable-5-2",        8,     40,    0.2,    10,    128'000, 1'000'000},
  {"claude-fable-5-1",        10,    50,    0.25,   12.5,  128'000, 1'000'000},
  {"claude-fable-5",          10,    50,    1,      12.5,  128'000, 1'000'000},
  {"claude-opus-5-6",         4,     20,    0.2,    5,     128'000, 1'000'000},
  {"claude-opus-5-5",         4,     20,    0.2,    5,     128'000, 1'000'000},
  {"claude-opus-5",           5,     25,    0.5,    6.25,  128'000, 1'000'000},
  {"claude-opus-4-8",         5,     25,    0.5,    6.25,  128'000, 1'000'000},
  {"claude-opus-4-7",         5,     25,    0.5,    6.25,  128'000, 1'000'000, kFlat, 6},
  {"claude-opus-4-6",         5,     25,    0.5,    6.25,  128'000, 1'000'000, kFlat, 6},
  {"claude-opus-4-5",         5,     25,    0.5,    6.25,  64'000,  200'000},
  {"claude-opus-4-1",         15,    75,    1.5,    18.75, 32'000,  200'000},
  {"claude-sonnet-5-6",       2,     10,    0.1,    2.5,   128'000, 1'000'000},
  {"claude-sonnet-5-5",       2,     10,    0.1,    2.5,   128'000, 1'000'000},
  {"claude-sonnet-5",         2,     10,    0.2,    2.5,   128'000, 1'000'000},
  {"claude-sonnet-4-6",       3,     15,    0.3,    3.75,  128'000, 1'000'000},
  {"claude-sonnet-4-5",       3,     15,    0.3,    3.75,  64'000,  1'000'000, kAbove200k},
  {"claude-haiku-5-5",        0.1,   0.5,   0.01,   0.125, 128'000, 1'000'000, {100'000, 5, 5}},
  {"claude-haiku-4-5",        1,     5,     0.1,    1.25,  64'000,  200'000},

  {"gpt-6.3-astra",           8,     40,    0.4,    10,    128'000, 1'050'000, kAbove272k},
  {"gpt-6.2-astra",           8,     40,    0.4,    10,    128'000, 1'050'000, kAbove272k},
  {"gpt-6.2-sol",             2,     10,    0.1,    2.5,   128'000, 1'050'000, kAbove272k},
  {"gpt-6.1-sol",             2,     10,    0.1,    2.5,   128'000, 1'050'000, kAbove272k},
  {"gpt-6.1-terra",           1,     5,     0.05,   1.25,  128'000, 1'050'000, kAbove272k},
  {"gpt-6-astra",             10,    50,    1,      12.5,  128'000, 1'050'000, kAbove272k},
  {"gpt-6-sol",               2,     10,    0.2,    2.5,   128'000, 1'050'000, kAbove272k},
  {"gpt-6-luna",              0.1,   0.5,   0.01,   0.125, 128'000, 1'050'000, kAbove272k},
  {"gpt-5.6-sol",             4,     20,    0.4,    5,     128'000, 1'050'000, kAbove272k},
  {"gpt-5.6-terra",           2,     12,    0.2,    2.5,   128'000, 1'050'000, kAbove272k},
  {"gpt-5.6-luna",            0.2,   1.2,   0.02,   0.25,  128'000, 1'050'000, kAbove272k},
  {"gpt-5.5",                 5,     30,    0.5,    5,     128'000, 1'050'000, kAbove272k, 2.5},
  {"gpt-5.4",                 2.5,   15,    0.25,   2.5,   128'000, 1'050'000, kAbove272k},
  {"gpt-5.4-mini",            0.75,  4.5,   0.075,  0.75,  128'000, 400'000},
  {"gpt-5.4-nano",            0.2,   1.25,  0.02,   0.2,   128'000, 400'000},
  {"gpt-5.3-codex",           1.75,  14,    0.175,  1.75,  128'000, 400'000},
  {"gpt-5.2",                 1.75,  14,    0.175,  1.75,  128'000, 400'000},
  {"gpt-5.1",                 1.25,  10,    0.125,  1.25,  128'000, 400'000},
  {"gpt-5",                   1.25,  10,    0.125,  1.25,  128'000, 400'000},
  {"gpt-5-mini",              0.25,  2,     0.025,  0.25,  128'000, 400'000},
  {"gpt-4.1",                 2,     8,     0.5,    2,     32'768,  1'047'576},
  {"gpt-4.1-mini",            0.4,   1.6,   0.1,    0.4,   32'768,  1'047'576},
  {"gpt-4o-2024-05-13",       5,     15,    5,      5,     4'096,   128'000},
  {"gpt-4o",                  2.5,   10,    1.25,   2.5,   16'384,  128'000},
  {"gpt-4o-mini",             0.15,  0.6,   0.075,  0.15,  16'384,  128'000},

  {"gemini-4-argon",          4,     20,    0.2,    4,     32'768,  1'048'576},
  {"gemini-4-carbon",         4,     20,    0.2,    4,     32'768,  1'048'576},
  {"gemini-4-neon",           3,     15,    0.15,   3,     65'536,  1'048'576},
  {"gemini-4-hydrogen",       1.5,   7.5,   0.075,  1.5,   65'536,  1'048'576},
  {"gemini-3.8-flash",        1.5,   7.5,   0.15,   1.5,   65'536,  1'048'576},
  {"gemini-3.7-flash",        1.5,   7.5,   0.15,   1.5,   65'536,  1'048'576},
  {"gemini-3.6-flash",        1.5,   7.5,   0.15,   1.5,   65'536,  1'048'576},
  {"gemini-3.5-flash",        1.5,   9,     0.15,   1.5,   65'536,  1'048'576},
  {"gemini-3.5-flash-lite",   0.3,   2.5,   0.03,   0.3,   65'536,  1'048'576},
  {"gemini-3.1-pro-preview",  2,     12,    0.2,    2,     65'536,  1'048'576, kAbove200k},
  {"gemini-3.1-pro-preview-customtools",
                              2,     12,    0.2,    2,     65'536,  1'048'576, kAbove200k},
  {"gemini-3.1-flash-lite",   0.25,  1.5,   0.025,  0.25,  65'536,  1'048'576},
  {"gemini-3-flash-preview",  0.5,   3,     0.05,   0.5,   65'536,  1'048'576},
  {"gemini-2.5-pro",          1.25,  10,    0.125,  1.25,  65'536,  1'048'576, kAbove200k},
  {"gemini-2.5-flash",        0.3,   2.5,   0.03,   0.3,   65'536,  1'048'576},
  {"gemini-2.5-flash-lite",   0.1,   0.4,   0.01,   0.1,   65'536,  1'048'576},
});
// clang-format on

}  // namespace

std::span<const Tariff> ShippedTariffs() {
  return kShippedTariffs;
}

}  // namespace cordon::net
