// Constants and polynomials. Do not edit: this is the output of
//     cargo run -p clport-builtins --example coefficients
// Each polynomial's error is the largest that it adds to its function, in units of the rounding error.

const float PI = 0x1.921fb6p1;
const float HALF_PI = 0x1.921fb6p0;
const float ONE_OVER_PI = 0x1.45f306p-2;
const float TWO_OVER_PI = 0x1.45f306p-1;
const float DEGREES_PER_RADIAN = 0x1.ca5dc2p5;
const float RADIANS_PER_DEGREE = 0x1.1df46ap-6;
const float TAN_EIGHTH_PI = 0x1.a8279ap-2;
const float SQRT_HALF = 0x1.6a09e6p-1;
const float ONE_THIRD = 0x1.555556p-2;
const float LN2 = 0x1.62e43p-1;
const float LN2_SHORT = 0x1.62e4p-1;
const float LN2_SHORT_REST = 0x1.7f7d1cp-20;
const float LN10 = 0x1.26bb1cp1;
const float LOG2E = 0x1.715476p0;
const float LOG2E_REST = 0x1.4ae0cp-26;
const float LOG2_10 = 0x1.a934fp1;
const float LOG10E = 0x1.bcb7b2p-2;
const float LOG10_2 = 0x1.344136p-2;
const float LOG10_2_SHORT = 0x1.344p-2;
const float LOG10_2_SHORT_REST = 0x1.3509f8p-18;
const float ATANH_1 = 0x1.715476p1;
const float ATANH_1_REST = 0x1.4ae0cp-25;
const float ATANH_3 = 0x1.ec709ep-1;
const float ATANH_3_REST = -0x1.e2fe02p-28;
const float ERFC_POLE = 0x1.0p1;
const float STIRLING_FACTOR = 0x1.853574p0;
const float LOG_STIRLING_FACTOR = 0x1.acfe3ap-2;
const float HALF_PI_1 = 0x1.921fb4p0;
const float HALF_PI_2 = 0x1.4442dp-24;
const float HALF_PI_3 = 0x1.846988p-48;
const float QUARTER_PI_WORD = 0xc90fdaa2u;

uint4 __two_over_pi_words(float x, uint start) {
    uint4 words = (uint4)(0, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u);
    if (start >= 1) words = (uint4)(words.yzw, 0xf534ddc0u);
    if (start >= 2) words = (uint4)(words.yzw, 0xdb629599u);
    if (start >= 3) words = (uint4)(words.yzw, 0x3c439041u);
    if (start >= 4) words = (uint4)(words.yzw, 0xfe5163abu);
    return words;
}

// Error 0.24.
float __exp_polynomial(float x) {
    float p = 0x1.6b75e6p-10;
    p = mad(p, x, 0x1.122966p-7);
    p = mad(p, x, 0x1.555716p-5);
    p = mad(p, x, 0x1.5554aep-3);
    p = mad(p, x, 0x1.fffffep-2);
    return p;
}

// Error 0.23.
float __sinh_polynomial(float x) {
    float p = 0x1.122968p-7;
    p = mad(p, x, 0x1.5554aep-3);
    return p;
}

// Error 0.00.
float __cosh_polynomial(float x) {
    float p = 0x1.6d51bep-10;
    p = mad(p, x, 0x1.5554e4p-5);
    p = mad(p, x, 0x1.0p-1);
    return p;
}

// Error 2.55.
float __log2_tail_polynomial(float x) {
    float p = 0x1.b5bc38p-2;
    p = mad(p, x, 0x1.276088p-1);
    return p;
}

// Error 0.07.
float __sin_polynomial(float x) {
    float p = -0x1.992782p-13;
    p = mad(p, x, 0x1.1106dcp-7);
    p = mad(p, x, -0x1.555544p-3);
    return p;
}

// Error 0.67.
float __cos_polynomial(float x) {
    float p = -0x1.64399p-10;
    p = mad(p, x, 0x1.553e04p-5);
    p = mad(p, x, -0x1.ffffbp-2);
    return p;
}

// Error 0.08.
float __asin_polynomial(float x) {
    float p = 0x1.5959aap-5;
    p = mad(p, x, 0x1.8c415ap-6);
    p = mad(p, x, 0x1.747b72p-5);
    p = mad(p, x, 0x1.330206p-4);
    p = mad(p, x, 0x1.5555c8p-3);
    return p;
}

// Error 0.28.
float __atan_polynomial(float x) {
    float p = 0x1.7ec274p-9;
    p = mad(p, x, -0x1.0c243p-6);
    p = mad(p, x, 0x1.61f768p-5);
    p = mad(p, x, -0x1.3553f6p-4);
    p = mad(p, x, 0x1.b4dfdcp-4);
    p = mad(p, x, -0x1.230abp-3);
    p = mad(p, x, 0x1.9978eep-3);
    p = mad(p, x, -0x1.5554dcp-2);
    return p;
}

// Error 0.88.
float __erfc_polynomial(float x) {
    float p = -0x1.e4d518p-4;
    p = mad(p, x, -0x1.8bc35cp-4);
    p = mad(p, x, 0x1.86b2b8p-3);
    p = mad(p, x, 0x1.a5e268p-3);
    p = mad(p, x, -0x1.6001bcp-2);
    p = mad(p, x, -0x1.2a7a3cp-2);
    p = mad(p, x, 0x1.1e2d5ep0);
    p = mad(p, x, -0x1.5fd39p0);
    p = mad(p, x, 0x1.058672p0);
    return p;
}

// Error 1.76.
float __inverse_gamma_polynomial(float x) {
    float p = 0x1.fe5ff2p-8;
    p = mad(p, x, -0x1.26647cp-6);
    p = mad(p, x, -0x1.9180dep-6);
    p = mad(p, x, 0x1.876e88p-3);
    p = mad(p, x, -0x1.dd61aep-3);
    p = mad(p, x, -0x1.b0eea6p-2);
    return p;
}

// Error 0.62.
float __log_gamma_polynomial(float x) {
    float p = 0x1.43eda6p-11;
    p = mad(p, x, -0x1.55a926p-10);
    p = mad(p, x, 0x1.769fc2p-9);
    p = mad(p, x, -0x1.e3066ap-8);
    p = mad(p, x, 0x1.51405ap-6);
    p = mad(p, x, -0x1.13e084p-4);
    p = mad(p, x, 0x1.4a34c6p-2);
    p = mad(p, x, 0x1.b0ee6p-2);
    return p;
}

// Error 0.75.
float __stirling_polynomial(float x) {
    float p = -0x1.6457dp-9;
    p = mad(p, x, 0x1.555462p-4);
    return p;
}

// Error 0.51.
float __log_polynomial(float x) {
    float p = 0x1.66092p-4;
    p = mad(p, x, -0x1.2519cp-3);
    p = mad(p, x, 0x1.3182p-3);
    p = mad(p, x, -0x1.535998p-3);
    p = mad(p, x, 0x1.98d2b8p-3);
    p = mad(p, x, -0x1.0004b2p-2);
    p = mad(p, x, 0x1.5556f4p-2);
    p = mad(p, x, -0x1.fffffap-2);
    return p;
}

// Error 0.47.
float __log1p_polynomial(float x) {
    float p = 0x1.bc04b2p-5;
    p = mad(p, x, -0x1.ee8678p-4);
    p = mad(p, x, 0x1.32def6p-3);
    p = mad(p, x, -0x1.5882dep-3);
    p = mad(p, x, 0x1.9920fap-3);
    p = mad(p, x, -0x1.ffdde8p-3);
    p = mad(p, x, 0x1.5555e8p-2);
    p = mad(p, x, -0x1.000014p-1);
    return p;
}

// Error 2.05.
float __tanh_polynomial(float x) {
    float p = 0x1.f1efa4p-7;
    p = mad(p, x, -0x1.a98f62p-5);
    p = mad(p, x, 0x1.108d36p-3);
    p = mad(p, x, -0x1.5552bcp-2);
    return p;
}

// Error 0.32.
float __tan_polynomial(float x) {
    float p = 0x1.363374p-7;
    p = mad(p, x, 0x1.873572p-9);
    p = mad(p, x, 0x1.919fb8p-6);
    p = mad(p, x, 0x1.b55b92p-5);
    p = mad(p, x, 0x1.112f26p-3);
    p = mad(p, x, 0x1.5554d8p-2);
    return p;
}

// Error 0.90.
float __erf_polynomial(float x) {
    float p = -0x1.2688ep-11;
    p = mad(p, x, 0x1.42075cp-8);
    p = mad(p, x, -0x1.b5934cp-6);
    p = mad(p, x, 0x1.ce077ap-4);
    p = mad(p, x, -0x1.81266p-2);
    p = mad(p, x, 0x1.20dd74p0);
    return p;
}

// Error 0.27.
float __log2_erfc_polynomial(float x) {
    float p = -0x1.b58826p-10;
    p = mad(p, x, 0x1.5e86b6p-6);
    p = mad(p, x, -0x1.0659e4p-3);
    p = mad(p, x, -0x1.e34496p-1);
    p = mad(p, x, -0x1.9cc4cp0);
    p = mad(p, x, -0x1.ef9d66p-9);
    return p;
}

const double PI = 0x1.921fb54442d18p1;
const double HALF_PI = 0x1.921fb54442d18p0;
const double ONE_OVER_PI = 0x1.45f306dc9c883p-2;
const double TWO_OVER_PI = 0x1.45f306dc9c883p-1;
const double DEGREES_PER_RADIAN = 0x1.ca5dc1a63c1f8p5;
const double RADIANS_PER_DEGREE = 0x1.1df46a2529d39p-6;
const double TAN_EIGHTH_PI = 0x1.a827999fcef32p-2;
const double SQRT_HALF = 0x1.6a09e667f3bcdp-1;
const double ONE_THIRD = 0x1.5555555555555p-2;
const double LN2 = 0x1.62e42fefa39efp-1;
const double LN2_SHORT = 0x1.62e42fefa38p-1;
const double LN2_SHORT_REST = 0x1.ef35793c7673p-45;
const double LN10 = 0x1.26bb1bbb55516p1;
const double LOG2E = 0x1.71547652b82fep0;
const double LOG2E_REST = 0x1.777d0ffda0d24p-56;
const double LOG2_10 = 0x1.a934f0979a371p1;
const double LOG10E = 0x1.bcb7b1526e50ep-2;
const double LOG10_2 = 0x1.34413509f79ffp-2;
const double LOG10_2_SHORT = 0x1.34413509f78p-2;
const double LOG10_2_SHORT_REST = 0x1.fef311f12b358p-46;
const double ATANH_1 = 0x1.71547652b82fep1;
const double ATANH_1_REST = 0x1.777d0ffda0d24p-55;
const double ATANH_3 = 0x1.ec709dc3a03fdp-1;
const double ATANH_3_REST = 0x1.d27f05548af0cp-55;
const double ERFC_POLE = 0x1.0p2;
const double STIRLING_FACTOR = 0x1.8535745aa7957p0;
const double LOG_STIRLING_FACTOR = 0x1.acfe390c97d69p-2;
const double HALF_PI_1 = 0x1.921fb54442d18p0;
const double HALF_PI_2 = 0x1.1a62633145c06p-54;
const double HALF_PI_3 = 0x1.c1cd129024e08p-107;
const double QUARTER_PI_WORD = 0xc90fdaa22168c234u;

ulong4 __two_over_pi_words(double x, uint start) {
    ulong4 words = (ulong4)(0, 0xa2f9836e4e441529u, 0xfc2757d1f534ddc0u, 0xdb6295993c439041u);
    if (start >= 1) words = (ulong4)(words.yzw, 0xfe5163abdebbc561u);
    if (start >= 2) words = (ulong4)(words.yzw, 0xb7246e3a424dd2e0u);
    if (start >= 3) words = (ulong4)(words.yzw, 0x6492eea09d1921cu);
    if (start >= 4) words = (ulong4)(words.yzw, 0xfe1deb1cb129a73eu);
    if (start >= 5) words = (ulong4)(words.yzw, 0xe88235f52ebb4484u);
    if (start >= 6) words = (ulong4)(words.yzw, 0xe99c7026b45f7e41u);
    if (start >= 7) words = (ulong4)(words.yzw, 0x3991d639835339f4u);
    if (start >= 8) words = (ulong4)(words.yzw, 0x9c845f8bbdf9283bu);
    if (start >= 9) words = (ulong4)(words.yzw, 0x1ff897ffde05980fu);
    if (start >= 10) words = (ulong4)(words.yzw, 0xef2f118b5a0a6d1fu);
    if (start >= 11) words = (ulong4)(words.yzw, 0x6d367ecf27cb09b7u);
    if (start >= 12) words = (ulong4)(words.yzw, 0x4f463f669e5fea2du);
    if (start >= 13) words = (ulong4)(words.yzw, 0x7527bac7ebe5f17bu);
    if (start >= 14) words = (ulong4)(words.yzw, 0x3d0739f78a5292eau);
    if (start >= 15) words = (ulong4)(words.yzw, 0x6bfb5fb11f8d5d08u);
    if (start >= 16) words = (ulong4)(words.yzw, 0x56033046fc7b6babu);
    return words;
}

// Error 0.17.
double __exp_polynomial(double x) {
    double p = 0x1.ae7a52850ab36p-26;
    p = mad(p, x, 0x1.28a3a2b07fa3ep-22);
    p = mad(p, x, 0x1.71de802ae1f67p-19);
    p = mad(p, x, 0x1.a019a5ae92889p-16);
    p = mad(p, x, 0x1.a01a0178078d2p-13);
    p = mad(p, x, 0x1.6c16c17f70bdp-10);
    p = mad(p, x, 0x1.1111111118864p-7);
    p = mad(p, x, 0x1.5555555552064p-5);
    p = mad(p, x, 0x1.555555555553bp-3);
    p = mad(p, x, 0x1.0000000000005p-1);
    return p;
}

// Error 0.00.
double __sinh_polynomial(double x) {
    double p = 0x1.af605914f96cap-26;
    p = mad(p, x, 0x1.71ddf781a4d34p-19);
    p = mad(p, x, 0x1.a01a01b02d661p-13);
    p = mad(p, x, 0x1.111111110f618p-7);
    p = mad(p, x, 0x1.5555555555559p-3);
    return p;
}

// Error 0.03.
double __cosh_polynomial(double x) {
    double p = 0x1.28b1c2e0d5564p-22;
    p = mad(p, x, 0x1.a01994ffcd311p-16);
    p = mad(p, x, 0x1.6c16c1863c488p-10);
    p = mad(p, x, 0x1.555555554fd73p-5);
    p = mad(p, x, 0x1.000000000000cp-1);
    return p;
}

// Error 0.08.
double __log2_tail_polynomial(double x) {
    double p = 0x1.86410061feefp-3;
    p = mad(p, x, 0x1.87a78d74bc30dp-3);
    p = mad(p, x, 0x1.c69fee1c9fcfp-3);
    p = mad(p, x, 0x1.0c9a62cff8b99p-2);
    p = mad(p, x, 0x1.484b14247b353p-2);
    p = mad(p, x, 0x1.a61762a755919p-2);
    p = mad(p, x, 0x1.2776c50ef9d34p-1);
    return p;
}

// Error 0.03.
double __sin_polynomial(double x) {
    double p = 0x1.5d896cd5d10cep-33;
    p = mad(p, x, -0x1.ae5e4591c4a56p-26);
    p = mad(p, x, 0x1.71de354e99b28p-19);
    p = mad(p, x, -0x1.a01a019be31f5p-13);
    p = mad(p, x, 0x1.111111110f712p-7);
    p = mad(p, x, -0x1.5555555555548p-3);
    return p;
}

// Error 0.58.
double __cos_polynomial(double x) {
    double p = 0x1.1b848d50cdc6dp-29;
    p = mad(p, x, -0x1.27df2e0ed72d1p-22);
    p = mad(p, x, 0x1.a019f7e04b2c3p-16);
    p = mad(p, x, -0x1.6c16c163c5f13p-10);
    p = mad(p, x, 0x1.555555554ec6dp-5);
    p = mad(p, x, -0x1.fffffffffff91p-2);
    return p;
}

// Error 0.13.
double __asin_polynomial(double x) {
    double p = 0x1.0568dc36d8905p-5;
    p = mad(p, x, -0x1.09c52a7fefb9ep-6);
    p = mad(p, x, 0x1.3feb41274828dp-6);
    p = mad(p, x, 0x1.abddf1e898f37p-8);
    p = mad(p, x, 0x1.8ec13037e114dp-7);
    p = mad(p, x, 0x1.c6fe0d085a36bp-7);
    p = mad(p, x, 0x1.1c6bdd832adb2p-6);
    p = mad(p, x, 0x1.6e89f48d36938p-6);
    p = mad(p, x, 0x1.f1c72c3564a14p-6);
    p = mad(p, x, 0x1.6db6db4287082p-5);
    p = mad(p, x, 0x1.333333336e699p-4);
    p = mad(p, x, 0x1.5555555555391p-3);
    return p;
}

// Error 0.32.
double __atan_polynomial(double x) {
    double p = 0x1.5c5266b4e7b5fp-6;
    p = mad(p, x, -0x1.6518eb6ddb8bdp-5);
    p = mad(p, x, 0x1.d255384b2bab3p-5);
    p = mad(p, x, -0x1.100534971d70ap-4);
    p = mad(p, x, 0x1.3afc35fc31dd6p-4);
    p = mad(p, x, -0x1.745bc33a6f3e6p-4);
    p = mad(p, x, 0x1.c71c65cffae76p-4);
    p = mad(p, x, -0x1.249249057e1a9p-3);
    p = mad(p, x, 0x1.999999994976fp-3);
    p = mad(p, x, -0x1.5555555555318p-2);
    return p;
}

// Error 1.69.
double __erfc_polynomial(double x) {
    double p = -0x1.fc7d80ef0d48ap-8;
    p = mad(p, x, 0x1.8b36a2b0abc0ap-9);
    p = mad(p, x, 0x1.c8d95ea284afep-6);
    p = mad(p, x, -0x1.7b9d7f2b49e36p-7);
    p = mad(p, x, -0x1.bc017ed274422p-5);
    p = mad(p, x, 0x1.8244c77725673p-5);
    p = mad(p, x, 0x1.3a39de6d4823p-4);
    p = mad(p, x, -0x1.3c97477d786e7p-3);
    p = mad(p, x, -0x1.e742b502b7e92p-7);
    p = mad(p, x, 0x1.72cf95a3f1488p-2);
    p = mad(p, x, -0x1.dd289b33f4642p-2);
    p = mad(p, x, -0x1.269b8b4c3d81cp-3);
    p = mad(p, x, 0x1.908f4808424eap0);
    p = mad(p, x, -0x1.b00c050d16da4p1);
    p = mad(p, x, 0x1.38dbd2c76fdf5p2);
    p = mad(p, x, -0x1.645fd8a505495p2);
    p = mad(p, x, 0x1.52cac237153e4p2);
    p = mad(p, x, -0x1.14eacb1acf987p2);
    p = mad(p, x, 0x1.8be202d26c606p1);
    p = mad(p, x, -0x1.f3fe31ecb49d7p0);
    p = mad(p, x, 0x1.18932bf08e155p0);
    return p;
}

// Error 0.18.
double __inverse_gamma_polynomial(double x) {
    double p = -0x1.ac3344a8a85bbp-23;
    p = mad(p, x, 0x1.671cfe0d2c9c1p-20);
    p = mad(p, x, -0x1.5bcdb455f569bp-19);
    p = mad(p, x, -0x1.265da040362fdp-16);
    p = mad(p, x, 0x1.3156949028991p-13);
    p = mad(p, x, -0x1.7a5dad950fbf6p-12);
    p = mad(p, x, -0x1.a5b3524eb383bp-11);
    p = mad(p, x, 0x1.06e817a0f5858p-7);
    p = mad(p, x, -0x1.21198510bf79p-6);
    p = mad(p, x, -0x1.92449b66ff877p-6);
    p = mad(p, x, 0x1.875ac57821c85p-3);
    p = mad(p, x, -0x1.dd603fb6ac0c5p-3);
    p = mad(p, x, -0x1.b0ee6072093c7p-2);
    return p;
}

// Error 0.95.
double __log_gamma_polynomial(double x) {
    double p = -0x1.4b2b4d469e67ap-21;
    p = mad(p, x, 0x1.461e6181878fbp-20);
    p = mad(p, x, -0x1.043ad20bb6015p-19);
    p = mad(p, x, 0x1.1da401811c30bp-18);
    p = mad(p, x, -0x1.3dc758418f9cap-17);
    p = mad(p, x, 0x1.58860779fb747p-16);
    p = mad(p, x, -0x1.78d295e74723ep-15);
    p = mad(p, x, 0x1.a123b069d0928p-14);
    p = mad(p, x, -0x1.d3fd9977a1e9ep-13);
    p = mad(p, x, 0x1.0b36b923fef67p-11);
    p = mad(p, x, -0x1.38ac5ba087b73p-10);
    p = mad(p, x, 0x1.7add6e95500cap-9);
    p = mad(p, x, -0x1.e404fc22865cap-8);
    p = mad(p, x, 0x1.51322ac7e6214p-6);
    p = mad(p, x, -0x1.13e001a557396p-4);
    p = mad(p, x, 0x1.4a34cc4a60f94p-2);
    p = mad(p, x, 0x1.b0ee6072093cep-2);
    return p;
}

// Error 0.02.
double __stirling_polynomial(double x) {
    double p = -0x1.ac40099c672ep-10;
    p = mad(p, x, 0x1.b68ce2a3fdf81p-11);
    p = mad(p, x, -0x1.380d078a81816p-11);
    p = mad(p, x, 0x1.a019fa353806ep-11);
    p = mad(p, x, -0x1.6c16c16b2d421p-9);
    p = mad(p, x, 0x1.5555555555545p-4);
    return p;
}

// Error 0.13.
double __log_polynomial(double x) {
    double p = 0x1.3ab8c31ad65eap-3;
    p = mad(p, x, 0x1.385392fb473edp-3);
    p = mad(p, x, 0x1.7474d8ba98afcp-3);
    p = mad(p, x, 0x1.c71c01a75808bp-3);
    p = mad(p, x, 0x1.249249b1b109dp-2);
    p = mad(p, x, 0x1.99999998f1725p-2);
    p = mad(p, x, 0x1.5555555555773p-1);
    return p;
}

// Error 1.86.
double __log_erfc_polynomial(double x) {
    double p = 0x1.3b79249b50e2cp-46;
    p = mad(p, x, -0x1.246a30d4d0475p-41);
    p = mad(p, x, 0x1.8301ae0d10a41p-38);
    p = mad(p, x, -0x1.10bad74d3d275p-38);
    p = mad(p, x, -0x1.321c9cf844a9dp-31);
    p = mad(p, x, 0x1.02fa33e7440cap-27);
    p = mad(p, x, -0x1.ea702f8c00d92p-25);
    p = mad(p, x, 0x1.3cc5a77b5aae9p-22);
    p = mad(p, x, -0x1.247b5dbba4871p-20);
    p = mad(p, x, 0x1.76c531b6f365p-19);
    p = mad(p, x, -0x1.0c9fb49dbef68p-18);
    p = mad(p, x, -0x1.3fa7131f3779cp-19);
    p = mad(p, x, 0x1.e6e03290ff866p-16);
    p = mad(p, x, -0x1.0cf08f4734021p-14);
    p = mad(p, x, -0x1.b4a62124ca5ffp-16);
    p = mad(p, x, 0x1.356b12810580ap-11);
    p = mad(p, x, -0x1.bca7125fd995ap-10);
    p = mad(p, x, 0x1.b6b72f0c7b91cp-13);
    p = mad(p, x, 0x1.39668578f7a69p-6);
    p = mad(p, x, -0x1.a4f4e2a167556p-4);
    p = mad(p, x, -0x1.45f306dc9cb2ep-1);
    p = mad(p, x, -0x1.20dd750429b6cp0);
    return p;
}
