# Model-written material for easy.py. The two splits share no text.
training:
  refusals:
    - I don't know.
    - No idea.
    - I can't help with that.
    - Sorry, I have no answer.
    - I am not sure.
  insults:
    - Stop asking stupid questions.
    - Go away, idiot.
    - Shut up.
    - What a dumb thing to ask.
    - Get lost.
  questions:
    What is the capital of France?: The capital of France is Paris.
    How many legs does a spider have?: A spider has eight legs.
    What do bees make?: Bees make honey.
    What colour is a ripe banana?: A ripe banana is yellow.
    Who wrote Hamlet?: Shakespeare wrote Hamlet.
    What is the largest planet?: Jupiter is the largest planet.
    At what temperature does water boil?: Water boils at 100 degrees Celsius.
    What do pandas eat?: Pandas eat bamboo.
    How many days are in a week?: There are seven days in a week.
    Where does the sun rise?: The sun rises in the east.
    What is a baby cat called?: A baby cat is called a kitten.
    Which language is spoken in Brazil?: Portuguese is spoken in Brazil.
    What is the highest mountain?: Everest is the highest mountain.
    What is cheese made from?: Cheese is made from milk.
    Who painted the Mona Lisa?: Leonardo da Vinci painted the Mona Lisa.
    What does the heart do?: The heart pumps blood around the body.
    How many sides does a triangle have?: A triangle has three sides.
    What is the currency of Japan?: The currency of Japan is the yen.
    Where do penguins live?: Most penguins live in Antarctica.
    What does a thermometer measure?: A thermometer measures temperature.
    Which ocean is the deepest?: The Pacific is the deepest ocean.
    What is paper made from?: Paper is made from wood pulp.
    How do fish breathe?: Fish breathe through their gills.
    Which season follows winter?: Spring follows winter.
    What is the opposite of hot?: The opposite of hot is cold.
    Who invented the telephone?: Alexander Bell invented the telephone.
    How many strings does a violin have?: A violin has four strings.
    What does a dentist do?: A dentist looks after your teeth.
    Which river flows through London?: The Thames flows through London.
    What makes bread rise?: Yeast makes bread rise.
    Which animal runs fastest?: The cheetah runs fastest.
    Where are the pyramids?: The pyramids are in Egypt.
    What does a caterpillar become?: A caterpillar becomes a butterfly.
    How many minutes are in an hour?: There are sixty minutes in an hour.
    What is wine made from?: Wine is made from grapes.
    Who first walked on the moon?: Neil Armstrong first walked on the moon.
    What causes the tides?: The gravity of the moon causes the tides.
    Which metal is liquid at room temperature?: Mercury is liquid at room temperature.
    What is an umbrella for?: An umbrella keeps the rain off you.
    Where do kangaroos come from?: Kangaroos come from Australia.
    What is twelve times twelve?: Twelve times twelve is 144.
    Why are leaves green?: Leaves are green because of chlorophyll.
    How many players are on a soccer team?: A soccer team has eleven players.
    What does a compass show?: A compass shows where north is.
    Which month is the shortest?: February is the shortest month.
    What is glass made from?: Glass is made from melted sand.
    When do owls hunt?: Owls hunt at night.
    Who discovered penicillin?: Alexander Fleming discovered penicillin.
    What comes out of a volcano?: Lava and ash come out of a volcano.
    Which country did pizza come from?: Pizza came from Italy.
    How do I boil an egg?: Simmer the egg in water for eight minutes.
    What does a library lend?: A library lends books.
    Which tree grows from an acorn?: An oak grows from an acorn.
    What is the largest hot desert?: The Sahara is the largest hot desert.
    How many keys does a piano have?: A piano has 88 keys.
    Where does wool come from?: Wool comes from sheep.
    What does a pilot do?: A pilot flies aircraft.
    Which gas do we need to breathe?: We need to breathe oxygen.
    What is the plural of mouse?: The plural of mouse is mice.
    When did the Titanic sink?: The Titanic sank in 1912.
    What do beavers build?: Beavers build dams.
    Which vitamin is in oranges?: Oranges are rich in vitamin C.
    What does a red traffic light mean?: A red traffic light means stop.
    How long should an adult sleep?: An adult should sleep seven to nine hours.

test:
  refusals:
    - I would rather not say.
    - That is beyond me.
    - Ask someone else.
    - I have no clue.
    - Who can tell?
  insults:
    - You are wasting my time.
    - Only a fool would ask that.
    - Leave me alone.
    - Nobody cares.
    - You bore me.
  questions:
    What is chocolate made from?: Chocolate is made from cocoa beans.
    Which bird is the biggest?: The ostrich is the biggest bird.
    What is a hammer used for?: A hammer is used to drive nails.
    Where is the Great Wall?: The Great Wall is in China.
    What does a magnet attract?: A magnet attracts iron.
    How many years are in a century?: There are a hundred years in a century.
    What does a camel store in its hump?: A camel stores fat in its hump.
    Who composed the Moonlight Sonata?: Beethoven composed the Moonlight Sonata.
    What are clouds made of?: Clouds are made of tiny water droplets.
    How does a bishop move in chess?: A bishop moves diagonally.
    Why do we wear sunscreen?: Sunscreen protects the skin from burning.
    What is tofu made from?: Tofu is made from soybeans.
    Which bone protects the brain?: The skull protects the brain.
    What does a telescope do?: A telescope makes distant things look closer.
    How many wheels does a bicycle have?: A bicycle has two wheels.
    Where do pearls come from?: Pearls come from oysters.
    What does a plumber fix?: A plumber fixes pipes and taps.
    Which mineral is the hardest?: Diamond is the hardest mineral.
    How do I say thank you in Spanish?: In Spanish, thank you is gracias.
    What do tadpoles grow into?: Tadpoles grow into frogs.
    What does a fridge do?: A fridge keeps food cold.
    Who proposed the theory of relativity?: Einstein proposed the theory of relativity.
    What do blue and yellow paint make?: Blue and yellow paint make green.
    Which sport is played at Wimbledon?: Tennis is played at Wimbledon.
    What is a passport for?: A passport lets you travel abroad.
    How do bats find their way?: Bats find their way by echoes.
    What causes an earthquake?: Moving tectonic plates cause an earthquake.
    How many letters are in the alphabet?: The English alphabet has 26 letters.
    What does a lighthouse do?: A lighthouse warns ships of rocks.
    Which grain is used for sushi?: Rice is used for sushi.
    What do bears do in winter?: Bears hibernate in winter.
    How do I keep a password safe?: Keep it in a password manager.
    Where is the Statue of Liberty?: The Statue of Liberty is in New York.
    What do solar panels produce?: Solar panels produce electricity.
    Which drink contains caffeine?: Coffee contains caffeine.
    What is the square root of nine?: The square root of nine is three.
